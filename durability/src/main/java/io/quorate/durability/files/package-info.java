/**
 * A replica's storage on files. Start with {@code FileStorage}, which locks the directories and opens the {@code log}
 * and the {@code checkpoints} of the subpackages. {@code StorageInspection} reads the same files without changing them.
 * The machine is reached only through {@code durability.disk} and an executor, so the same code runs in a simulation.
 */
@NullMarked
package io.quorate.durability.files;

import org.jspecify.annotations.NullMarked;
