/**
 * Collaborative state transfer: one peer sends a checkpoint, others send the log after it, and the receiver checks the
 * result against the digests of f further peers' checkpoints. Deterministic. Depends on core alone.
 */
@NullMarked
package io.quorate.durability.transfer;

import org.jspecify.annotations.NullMarked;
