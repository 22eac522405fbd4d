/**
 * Lets clients' bundles into ordering: which connection serves which session, who is revoked, and what each message is
 * charged. Start with {@code ClientAdmission}.
 *
 * <p>It depends on {@code ordering.pending}, ledger, accounting and host.
 */
@NullMarked
package io.quorate.ordering.admission;

import org.jspecify.annotations.NullMarked;
