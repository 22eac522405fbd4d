package io.quorate.benchmarks;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/** Collects the latencies and errors of one load. Thread-safe. */
final class LatencyRecorder {
    private static final int SIGNIFICANT_DIGITS = 3;

    private final int replyBytes;
    private final Recorder latencyMicros = new Recorder(SIGNIFICANT_DIGITS);
    private final AtomicLong errors = new AtomicLong();
    private final AtomicReference<@Nullable Throwable> firstError = new AtomicReference<>();

    LatencyRecorder(int replyBytes) {
        this.replyBytes = replyBytes;
    }

    /** Returns whether a call got a reply of the expected size, and counts it as an error if not. */
    boolean accepts(byte @Nullable [] reply, @Nullable Throwable failure) {
        if (reply != null && reply.length == replyBytes) {
            return true;
        }
        if (errors.getAndIncrement() == 0) {
            firstError.set(failure != null ? failure : new IllegalStateException("A reply had the wrong size."));
        }
        return false;
    }

    void record(long nanos) {
        latencyMicros.recordValue(nanos / 1000);
    }

    /** The latencies since this was last called. */
    Histogram takeLatencies() {
        return latencyMicros.getIntervalHistogram();
    }

    LoadResult result(long operations, long unsent, long nanos, Histogram latencies) {
        return new LoadResult(
                operations,
                operations * 1e9 / nanos,
                latencies.getValueAtPercentile(50),
                latencies.getValueAtPercentile(99),
                latencies.getMaxValue(),
                unsent,
                errors.get(),
                Optional.ofNullable(firstError.get()));
    }
}
