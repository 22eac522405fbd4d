package io.quorate.benchmarks;

import java.util.Optional;

/**
 * What a load measured.
 *
 * @param operations the correct replies that arrived in the measured period
 * @param errors the calls that failed or gave a reply of the wrong size, warm-up included
 */
public record Measured(
        long operations,
        double opsPerSecond,
        long p50Micros,
        long p99Micros,
        long maxMicros,
        long errors,
        Optional<Throwable> firstError) {}
