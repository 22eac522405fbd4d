/**
 * What a lying replica is and what it can use, and the lists of the lies that replicas and clients tell. Start with
 * {@code Liar}. The liars themselves are in {@code strategies}. It depends on core and on {@code world}.
 */
@NullMarked
package io.quorate.testkit.simulation.lies;

import org.jspecify.annotations.NullMarked;
