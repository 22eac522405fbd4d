package io.quorate.runtime.support;

import io.quorate.host.ReplicaClock;

/** The machine's real clocks. The monotonic one starts at 0 when this object is created. */
public final class SystemClock implements ReplicaClock {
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
