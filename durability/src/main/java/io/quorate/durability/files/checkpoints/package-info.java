/**
 * Checkpoints as files that appear and disappear atomically. Start with {@code FileCheckpointStore}, and see
 * {@code CheckpointFile} for the format. Within this module it depends only on {@code durability.files.format} and
 * {@code durability.disk}.
 */
@NullMarked
package io.quorate.durability.files.checkpoints;

import org.jspecify.annotations.NullMarked;
