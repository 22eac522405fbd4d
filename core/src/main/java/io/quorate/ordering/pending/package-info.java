/**
 * The bundles that wait to be ordered: whether they are authentic, whose turn it is, and how long they have waited.
 * Start with {@link io.quorate.ordering.pending.PendingBundles}, through which the rest of ordering uses this package.
 *
 * <p>It depends on ledger, accounting and host, and on no other part of ordering.
 */
@NullMarked
package io.quorate.ordering.pending;

import org.jspecify.annotations.NullMarked;
