package io.quorate.benchmarks;

import java.util.Optional;

/**
 * What a load measured.
 *
 * @param operations the correct replies that arrived in the measured period
 * @param unsent the requests of a schedule that a sender had no room for before the end
 * @param errors the calls that failed or gave a reply of the wrong size, warm-up included
 */
public record Measured(
        long operations,
        double opsPerSecond,
        long p50Micros,
        long p99Micros,
        long maxMicros,
        long unsent,
        long errors,
        Optional<Throwable> firstError) {}
