package io.quorate.host;

/** The time, for any thread. */
public interface Clock {
    /** Since the epoch. It is used only to propose and check agreed time. */
    long wallMillis();

    /** Since any fixed moment. It never goes back. */
    long monotonicMillis();
}
