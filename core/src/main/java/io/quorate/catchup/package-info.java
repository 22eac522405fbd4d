/**
 * Fetches decisions that a replica has missed from its peers, and serves them to peers from its own log. Start with
 * {@link io.quorate.catchup.DecisionFetcher}. Both ordering and execution use it.
 *
 * <p>It depends on ledger, storage and host.
 */
@NullMarked
package io.quorate.catchup;

import org.jspecify.annotations.NullMarked;
