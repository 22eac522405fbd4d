/**
 * Replacement of the leader, by STOP, STOPDATA and SYNC. All of it is in
 * {@link io.quorate.ordering.leaderchange.LeaderChange}. When to ask for a new leader is decided in
 * {@code ordering.suspicion}.
 *
 * <p>It may depend on {@code ordering.consensus} and on the value types that consensus uses, and never on host,
 * storage, the ledger, execution or clients.
 */
@NullMarked
package io.quorate.ordering.leaderchange;

import org.jspecify.annotations.NullMarked;
