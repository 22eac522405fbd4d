/**
 * The simulated replicas: each one's machine, process, transport and storage, and the accounting that keeps injected
 * faults within f. Start with {@code SimulatedReplica}, and with {@code SimulationContext} for the state that a run
 * shares. It depends on core, durability, {@code world}, {@code check}, {@code lies} and {@code service}.
 */
@NullMarked
package io.quorate.testkit.simulation.cluster;

import org.jspecify.annotations.NullMarked;
