/**
 * The contents of batches, which consensus does not look at: when a batch is needed, how the leader builds one, how a
 * follower checks it, and how missing bundles are fetched. Start with {@code ProposalRules}.
 *
 * <p>It implements interfaces of {@code ordering.consensus}, and depends on the peers and pending packages of ordering,
 * and on ledger, accounting and host.
 */
@NullMarked
package io.quorate.ordering.proposals;

import org.jspecify.annotations.NullMarked;
