/**
 * JMH microbenchmarks of the hot paths, which {@code scripts/jmh} runs by class name. Each class measures one part and
 * stands alone. They may use the internals of the modules that they measure.
 *
 * <p>See docs/reference/performance.md.
 */
@NullMarked
package io.quorate.benchmarks.jmh;

import org.jspecify.annotations.NullMarked;
