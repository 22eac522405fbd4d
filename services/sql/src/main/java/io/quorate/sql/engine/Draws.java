package io.quorate.sql.engine;

import java.time.Instant;
import java.util.UUID;

/** Where a statement gets what an engine would take from its own clock, generator and counters. Any call may throw. */
public interface Draws {
    /** For a statement that is only checked. */
    Draws PLACEHOLDERS = new Draws() {
        @Override
        public Instant time() {
            return Instant.EPOCH;
        }

        @Override
        public long random() {
            return 0;
        }

        @Override
        public long next(String counter) {
            return 0;
        }
    };

    Instant time();

    long random();

    /** A number from 0 up to 1. */
    default double fraction() {
        return (random() >>> 11) * 0x1.0p-53;
    }

    /** A UUID of version 4. */
    default UUID uuid() {
        return new UUID((random() & ~0xF000L) | 0x4000L, (random() >>> 2) | Long.MIN_VALUE);
    }

    /** The next value of a counter that {@link Schema#counters} names. */
    long next(String counter);
}
