/**
 * A replica's log and checkpoints as files, in the formats of {@code docs/formats.md}. It reaches the machine only
 * through a disk and an executor, so the same code runs in a simulation.
 */
@NullMarked
package io.quorate.durability.files;

import org.jspecify.annotations.NullMarked;
