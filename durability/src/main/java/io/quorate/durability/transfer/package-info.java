/**
 * Collaborative state transfer: one peer sends a checkpoint, others send the log after it, and the receiver checks the
 * result against the digests of f further peers' checkpoints. Start with {@code StateReceiver} and {@code StateSender}.
 * The sending side also decides how long checkpoints, backups and the log are kept. It is deterministic, and depends
 * only on the core module.
 */
@NullMarked
package io.quorate.durability.transfer;

import org.jspecify.annotations.NullMarked;
