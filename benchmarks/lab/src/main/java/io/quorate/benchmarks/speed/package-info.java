/**
 * The throughput and latency benchmarks of {@code scripts/microbench}, and the comparison with other systems of
 * {@code scripts/compare}. Start with {@code MicrobenchCommand} and {@code CompareCommand}. It depends on
 * {@code harness} and on the load generators.
 *
 * <p>See docs/reference/performance.md.
 */
@NullMarked
package io.quorate.benchmarks.speed;

import org.jspecify.annotations.NullMarked;
