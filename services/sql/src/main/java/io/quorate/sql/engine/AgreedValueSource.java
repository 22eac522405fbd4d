package io.quorate.sql.engine;

import java.time.Instant;
import java.util.UUID;

/**
 * Supplies a statement's current time, random numbers and sequence values. An engine must take them from here, because
 * its own clock, generator and sequences would differ between replicas. Any call may throw to abort the statement, for
 * example when a value has not been reserved yet.
 */
public interface AgreedValueSource {
    /** Supplies constants, for a statement that is checked but not run. */
    AgreedValueSource PLACEHOLDERS = new AgreedValueSource() {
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

    /** Returns a random number that is at least 0 and less than 1. */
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
