/**
 * The {@code quorate} command: one class for each subcommand, and what they share. It uses the library through its
 * public API alone.
 */
@NullMarked
package io.quorate.cli;

import org.jspecify.annotations.NullMarked;
