/**
 * What faulty replicas say. Each liar rewrites the messages of a production replica, with that replica's real keys and
 * no others. It depends on the simulated world, and on nothing else of the simulator.
 */
@NullMarked
package io.quorate.testkit.simulation.lies;

import org.jspecify.annotations.NullMarked;
