/** Bundles that wait to be ordered: who sent them, whose turn it is, and how long they have waited. Depends on ledger. */
@NullMarked
package io.quorate.ordering.pending;

import org.jspecify.annotations.NullMarked;
