package io.quorate.host;

/** A replica's only source of time, which the simulator replaces. Any thread may read it. */
public interface ReplicaClock {
    /** Milliseconds since the epoch. They are used only to propose and check agreed time. */
    long wallMillis();

    /** Milliseconds since an arbitrary moment. They never go back. */
    long monotonicMillis();
}
