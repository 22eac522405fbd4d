package io.quorate;

import java.time.Instant;
import java.util.Random;

/** An ordered request, valid only during the call to {@link Service#execute}. It is the same on every replica. */
public interface Command {
    /** The bytes that the client sent. The service may keep or change the array. */
    byte[] payload();

    /** The name in the client's certificate. */
    String caller();

    /** The request's place among all ordered requests. It only grows, and may skip numbers. */
    long position();

    /** The agreed time, in whole milliseconds. It never goes back, and is near the clock of a correct replica. */
    Instant time();

    /**
     * Agreed randomness. The leader can predict and bias it, so it is never for secrets. Across Java versions, rely on
     * the methods whose algorithm {@link Random} itself specifies, such as {@code nextLong()} and {@code nextInt(n)}.
     */
    Random random();
}
