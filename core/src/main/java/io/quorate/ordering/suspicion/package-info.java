/**
 * Finds out that a replica misbehaves: a leader that is absent, silent, slow or leaves requests out, and any replica
 * that signs contradicting votes. A wrong suspicion costs a leader change, and never safety. Start with
 * {@code LeaderMonitor}.
 *
 * <p>It depends on the consensus, leaderchange, peers and pending packages of ordering, and on ledger, accounting and
 * host.
 */
@NullMarked
package io.quorate.ordering.suspicion;

import org.jspecify.annotations.NullMarked;
