package io.quorate.benchmarks.speed;

import io.quorate.benchmarks.LoadResult;

/**
 * The throughput, latencies and errors of one run, in the form of the JSON reports. {@code firstError} is empty if
 * there was none.
 */
public record SpeedSample(
        long opsPerSecond,
        long p50Micros,
        long p99Micros,
        long maxMicros,
        long unsent,
        long errors,
        String firstError) {
    static SpeedSample of(LoadResult measured) {
        return new SpeedSample(
                Math.round(measured.opsPerSecond()),
                measured.p50Micros(),
                measured.p99Micros(),
                measured.maxMicros(),
                measured.unsent(),
                measured.errors(),
                measured.firstError().map(Throwable::toString).orElse(""));
    }

    /** Throws if any call failed, because a rate that was reached with failing calls must not be reported. */
    SpeedSample requireClean() {
        if (errors > 0) {
            throw new IllegalStateException(errors + " calls failed, the first with " + firstError);
        }
        return this;
    }

    @Override
    public String toString() {
        return opsPerSecond + " a second, p50 " + p50Micros + " us, p99 " + p99Micros + " us"
                + (unsent > 0 ? ", " + unsent + " unsent" : "")
                + (errors > 0 ? ", " + errors + " errors: " + firstError : "");
    }
}
