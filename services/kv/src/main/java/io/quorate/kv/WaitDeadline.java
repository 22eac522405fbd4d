package io.quorate.kv;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Tracks how much of a wait is left. It keeps the start and the length of the wait, because their sum would overflow
 * for a very long one.
 */
final class WaitDeadline {
    static final Duration NEVER = Duration.ofSeconds(Long.MAX_VALUE);

    private final long startNanos = System.nanoTime();
    private final long waitNanos;

    WaitDeadline(Duration wait) {
        waitNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(wait));
    }

    long remainingNanos() {
        return waitNanos - (System.nanoTime() - startNanos);
    }
}
