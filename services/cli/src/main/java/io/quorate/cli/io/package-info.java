/**
 * What the command reads and prints: converters of arguments, results as text or JSON, text made safe for a terminal,
 * the log, and failures with their exit codes. Start with {@code CommandFailure} and {@code ResultOutput}. It depends
 * on no other package of the command.
 */
@NullMarked
package io.quorate.cli.io;

import org.jspecify.annotations.NullMarked;
