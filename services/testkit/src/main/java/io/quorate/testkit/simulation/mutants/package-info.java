/**
 * Deliberate bugs, each of which is compiled into a temporary copy of one production class. The simulator must catch
 * every one, which shows that its faults and checkers are strong enough. The list is in {@code Mutants}. It depends on
 * no other part of the simulator.
 */
@NullMarked
package io.quorate.testkit.simulation.mutants;

import org.jspecify.annotations.NullMarked;
