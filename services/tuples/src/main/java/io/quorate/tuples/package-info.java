/** The tuple space's client. Start at {@link io.quorate.tuples.TupleSpace}. It uses only Quorate's API. */
@NullMarked
package io.quorate.tuples;

import org.jspecify.annotations.NullMarked;
