package io.quorate.durability.transfer;

import io.quorate.host.ReplicaClock;

/** A clock that starts at 0 and moves only when a test says so. */
final class ManualClock implements ReplicaClock {
    private long now;

    void advance(long millis) {
        now += millis;
    }

    @Override
    public long wallMillis() {
        return now;
    }

    @Override
    public long monotonicMillis() {
        return now;
    }
}
