/**
 * A disk in memory that loses power, fills up and fails as real ones do. Tests and the simulator run the production log
 * and checkpoint code on it. Start with {@code SimulatedDisk}. It depends on the disk interfaces of the parent package.
 */
@NullMarked
package io.quorate.durability.disk.simulated;

import org.jspecify.annotations.NullMarked;
