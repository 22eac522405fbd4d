/** The microbenchmarks, and the comparison with other systems. See docs/reference/performance.md. */
@NullMarked
package io.quorate.benchmarks.speed;

import org.jspecify.annotations.NullMarked;
