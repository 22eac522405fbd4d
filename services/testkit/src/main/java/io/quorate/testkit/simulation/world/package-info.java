/**
 * The simulated environment: time, threads, the network and signatures, each replaced by something that a seed decides.
 * Start with {@code SimulatedWorld} and {@code EventQueue}. It depends on core, and on no other part of the simulator.
 */
@NullMarked
package io.quorate.testkit.simulation.world;

import org.jspecify.annotations.NullMarked;
