package io.quorate.runtime;

import io.quorate.host.Clock;

/** The machine's real clocks. The monotonic one starts at 0 when this object is created. */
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
