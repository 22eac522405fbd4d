/**
 * The interfaces of a replica's log and checkpoints, and an implementation in memory. Start with {@code ConsensusLog}
 * and {@code CheckpointStore}. The durability module implements them on files, behind {@code StorageProvider}. It
 * depends on the value types of {@code protocol}, and knows nothing of ordering or execution.
 */
@NullMarked
package io.quorate.storage;

import org.jspecify.annotations.NullMarked;
