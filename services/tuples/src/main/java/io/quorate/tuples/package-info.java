/**
 * The client of the tuple space, a shared store of tuples that are found by patterns and can be waited for. Start at
 * {@link io.quorate.tuples.TupleSpace}. {@link io.quorate.tuples.Spaces} creates spaces and sets who may use them.
 *
 * <p>It depends on the tuple space's formats, on Quorate's public API, and on its helpers for renewing leases.
 */
@NullMarked
package io.quorate.tuples;

import org.jspecify.annotations.NullMarked;
