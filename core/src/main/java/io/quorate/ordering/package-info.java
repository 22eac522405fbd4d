/**
 * Ordering, as one deterministic state machine: messages, ticks and notices of syncs go in; sends, log records and
 * decisions come out. {@link io.quorate.ordering.Ordering} joins the parts. Depends on ledger, catchup and host.
 */
@NullMarked
package io.quorate.ordering;

import org.jspecify.annotations.NullMarked;
