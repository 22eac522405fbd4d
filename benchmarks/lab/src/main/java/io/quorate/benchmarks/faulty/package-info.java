/**
 * Programs that misbehave towards a cluster on loopback, so that an experiment can measure the harm. Each behaves until
 * a line arrives on its standard input, and exits when that input ends, so none outlives the experiment. This package
 * holds only that shared control, and depends on no other package of the benchmarks. The programs are in
 * {@code replicas} and {@code traffic}.
 */
@NullMarked
package io.quorate.benchmarks.faulty;

import org.jspecify.annotations.NullMarked;
