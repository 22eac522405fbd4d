/**
 * The deterministic simulator, which runs production replicas, clients and logs on one thread, in simulated time, with
 * every random choice taken from a seed. Start with {@code Simulation}, the cluster that a test scripts, and
 * {@code RecoveryCheck}, which ends each run.
 *
 * <p>Each of these packages depends only on those before it: {@code world}, {@code check}, {@code lies},
 * {@code service}, {@code cluster}, {@code clients}, this one, {@code attacks}, {@code random} and {@code command}.
 */
@NullMarked
package io.quorate.testkit.simulation;

import org.jspecify.annotations.NullMarked;
