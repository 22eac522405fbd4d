/**
 * A lock, an election, a barrier and a work queue. They are built only on the public methods of
 * {@link io.quorate.tuples}, so they also serve as examples of it.
 */
@NullMarked
package io.quorate.tuples.recipes;

import org.jspecify.annotations.NullMarked;
