package io.quorate.sql.h2.memory;

/** The running statement's count of the memory that it holds, to which the meters report. */
public interface HeldMemory {
    /** Adds to the count, and ends the statement if that takes it past its limit. */
    void hold(long bytes);

    void giveBack(long bytes);
}
