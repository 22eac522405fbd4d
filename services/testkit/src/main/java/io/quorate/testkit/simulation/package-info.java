/**
 * The deterministic simulator: production replicas, clients and logs on one seeded queue. A {@code Simulation} is a
 * cluster to script; a {@code RandomRun} is the script that a seed writes. Depends on world, check and the simulated disk.
 */
@NullMarked
package io.quorate.testkit.simulation;

import org.jspecify.annotations.NullMarked;
