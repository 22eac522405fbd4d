/**
 * Programs that misbehave towards a loopback cluster, for an experiment to measure the harm. Each behaves until a line
 * arrives on its standard input, and exits when that input ends, so none outlives the experiment.
 */
@NullMarked
package io.quorate.benchmarks.faulty;

import org.jspecify.annotations.NullMarked;
