package io.quorate.benchmarks.ycsb;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The progress and failures of a YCSB run. YCSB exits with 0 whatever happened, so the command that launches it reads
 * the outcome from here. Thread-safe.
 */
public final class YcsbProgress {
    private final AtomicInteger startedThreads = new AtomicInteger();
    private final AtomicInteger finishedThreads = new AtomicInteger();
    private final AtomicLong failures = new AtomicLong();
    private volatile @Nullable RuntimeException firstFailure;

    /** When the present unbroken series of failures began, by {@link System#nanoTime}. */
    private volatile @Nullable Long failingSinceNanos;

    YcsbProgress() {}

    /** Whether YCSB started its threads and all of them reached their end. */
    public boolean completed() {
        return startedThreads.get() > 0 && startedThreads.get() == finishedThreads.get();
    }

    /** How many calls failed. A missing record is an answer, not a failure. */
    public long failures() {
        return failures.get();
    }

    /** Returns the cause of the first failed call. */
    public Optional<RuntimeException> firstFailure() {
        return Optional.ofNullable(firstFailure);
    }

    /** For how long every call has failed; zero if the last one succeeded. */
    public Duration failingFor() {
        Long since = failingSinceNanos;
        return since == null ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - since);
    }

    void onThreadStart() {
        startedThreads.incrementAndGet();
    }

    void onThreadEnd() {
        finishedThreads.incrementAndGet();
    }

    void onSuccess() {
        if (failingSinceNanos != null) {
            failingSinceNanos = null;
        }
    }

    synchronized void onFailure(RuntimeException failure) {
        if (firstFailure == null) {
            firstFailure = failure;
        }
        if (failingSinceNanos == null) {
            failingSinceNanos = System.nanoTime();
        }
        failures.incrementAndGet();
    }
}
