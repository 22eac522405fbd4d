/**
 * Checks that correct clients keep their throughput, and correct leaders their place, while other parties of the same
 * loopback cluster misbehave. The misbehaviour itself is in {@code faulty}.
 */
@NullMarked
package io.quorate.benchmarks.attacks;

import org.jspecify.annotations.NullMarked;
