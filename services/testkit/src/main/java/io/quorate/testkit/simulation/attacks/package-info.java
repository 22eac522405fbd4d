/**
 * Simulated runs in which faulty parties try to slow down or stop the correct clients of a healthy cluster. Start with
 * {@code AttackRun}. It scripts a {@code Simulation}, and may depend on every part of the simulator except
 * {@code random} and {@code command}.
 */
@NullMarked
package io.quorate.testkit.simulation.attacks;

import org.jspecify.annotations.NullMarked;
