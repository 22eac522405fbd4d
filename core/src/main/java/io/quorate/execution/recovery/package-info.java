/**
 * Checkpoints, and the ways in which a replica gets back a correct state: restoring, replaying the log, filling its
 * gaps, detecting divergence, and state transfer. Start with {@code StateRecovery}. The durability module implements
 * the transfer itself, behind {@code TransferProvider}. It depends on {@code execution.state}, {@code catchup},
 * {@code storage} and {@code host}.
 */
@NullMarked
package io.quorate.execution.recovery;

import org.jspecify.annotations.NullMarked;
