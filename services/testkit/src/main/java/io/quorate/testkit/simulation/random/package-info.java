/**
 * Turns a seed into a whole run: its workload, faults, lies and membership changes. Start with {@code RandomRun}. It
 * scripts a {@code Simulation}, and may depend on every part of the simulator except {@code command}.
 */
@NullMarked
package io.quorate.testkit.simulation.random;

import org.jspecify.annotations.NullMarked;
