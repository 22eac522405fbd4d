/**
 * Agreement on one batch for each instance, by PROPOSE, WRITE and ACCEPT. Start with
 * {@link io.quorate.ordering.consensus.Consensus}, which lists the safety rules of the whole protocol.
 *
 * <p>It reaches the rest of the replica only through the interfaces that it declares here. It may depend on the value
 * types of protocol, message, membership and crypto, and never on host, storage, the ledger, execution or clients.
 */
@NullMarked
package io.quorate.ordering.consensus;

import org.jspecify.annotations.NullMarked;
