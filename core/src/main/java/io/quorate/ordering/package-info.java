/**
 * Puts clients' requests into one order that all correct replicas agree on. It is one deterministic state machine:
 * messages, ticks and notices of syncs go in, and sends, log records and decisions come out.
 *
 * <p>Start with {@link io.quorate.ordering.Ordering}, the entry point, and then the participant that it creates, which
 * connects the subpackages. {@link io.quorate.ordering.PeerMessageDispatcher} shows where each message from a peer
 * goes. The rules that make ordering safe are listed in {@link io.quorate.ordering.consensus.Consensus}.
 *
 * <p>It depends on its subpackages, which never depend on it, and on ledger, catchup, accounting, storage and host. It
 * does not depend on execution.
 */
@NullMarked
package io.quorate.ordering;

import org.jspecify.annotations.NullMarked;
