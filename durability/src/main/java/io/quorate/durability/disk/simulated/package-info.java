/** A disk in memory that fails as real ones do, to run the real log and checkpoint code on. */
@NullMarked
package io.quorate.durability.disk.simulated;

import org.jspecify.annotations.NullMarked;
