/**
 * The trials of {@code scripts/attacks}. They check that correct clients keep their throughput, and correct leaders
 * their place, while other parties of the same loopback cluster misbehave. Start with {@code AttackTrial}. It depends
 * on {@code harness}, and on {@code faulty} for the misbehaviour itself.
 */
@NullMarked
package io.quorate.benchmarks.attacks;

import org.jspecify.annotations.NullMarked;
