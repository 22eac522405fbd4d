package io.quorate.sql.engine;

import java.time.Instant;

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

    /** The next value of a counter that {@link Schema#counters} names. */
    long next(String counter);
}
