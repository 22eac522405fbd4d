/** A lock, an election, a barrier and a work queue. They use only {@link io.quorate.tuples}, and are short to read. */
@NullMarked
package io.quorate.tuples.recipes;

import org.jspecify.annotations.NullMarked;
