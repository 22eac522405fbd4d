/**
 * What follows from the decided batches without running the service: views, sessions and the chain's head. Ordering
 * and execution each keep a copy, since execution may lag. Depends on chain and accounting.
 */
@NullMarked
package io.quorate.ledger;

import org.jspecify.annotations.NullMarked;
