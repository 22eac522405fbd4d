package io.quorate.runtime;

import io.quorate.host.Clock;

/** Real time. The monotonic clock starts at 0. */
final class SystemClock implements Clock {
    private final long originNanos = System.nanoTime();

    @Override
    public long wallMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public long monotonicMillis() {
        return (System.nanoTime() - originNanos) / 1_000_000;
    }
}
