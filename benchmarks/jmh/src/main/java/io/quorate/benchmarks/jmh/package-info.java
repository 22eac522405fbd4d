/** JMH benchmarks of the hot parts. See docs/reference/performance.md. */
@NullMarked
package io.quorate.benchmarks.jmh;

import org.jspecify.annotations.NullMarked;
