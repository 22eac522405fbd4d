package io.quorate.kv;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The end of a wait, which may be too far off to count in nanoseconds. */
final class Deadline {
    static final Duration NEVER = Duration.ofSeconds(Long.MAX_VALUE);

    private final long startNanos = System.nanoTime();
    private final long waitNanos;

    Deadline(Duration wait) {
        waitNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(wait));
    }

    long remainingNanos() {
        return waitNanos - (System.nanoTime() - startNanos);
    }
}
