/**
 * A replica's own place in the membership: following the proofs of new views, regaining its vote with REJOIN, and
 * founding a cluster that has no storage. Start with {@code ViewFollower}. The ledger, and not this package, decides
 * whether a change of view is valid.
 *
 * <p>It depends on the consensus and peers packages of ordering, and on ledger and host.
 */
@NullMarked
package io.quorate.ordering.views;

import org.jspecify.annotations.NullMarked;
