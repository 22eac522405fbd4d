/**
 * The single replica and the client behind {@code SoloCluster}. Start with {@code SoloReplica}. It depends on core's
 * execution code, and not on the simulator.
 */
@NullMarked
package io.quorate.testkit.solo;

import org.jspecify.annotations.NullMarked;
