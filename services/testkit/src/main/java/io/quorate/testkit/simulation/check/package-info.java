/**
 * The checkers, which state the guarantees that every simulated run must keep. Each is told what happened and reports
 * what is wrong, so it can be tested on a bad history without a cluster. Start with {@code DecisionChecker} for
 * agreement and {@code CallChecker} for linearizability. It depends on core and on {@code world}.
 */
@NullMarked
package io.quorate.testkit.simulation.check;

import org.jspecify.annotations.NullMarked;
