package io.quorate.benchmarks;

import java.util.Optional;

/**
 * The throughput, latencies and errors that one run of a {@link ClosedLoop} or an {@link OpenLoop} measured.
 *
 * @param operations the correct replies that arrived in the measured period
 * @param unsent the scheduled requests that were never sent, because their sender was blocked until the end
 * @param errors the calls that failed or gave a reply of the wrong size, including those of the warm-up
 */
public record LoadResult(
        long operations,
        double opsPerSecond,
        long p50Micros,
        long p99Micros,
        long maxMicros,
        long unsent,
        long errors,
        Optional<Throwable> firstError) {}
