package io.quorate.sql;

import io.quorate.Step;
import io.quorate.jdbc.protocol.Digest;
import io.quorate.jdbc.protocol.SqlEncoding;
import java.time.Instant;
import java.util.Random;

/** The date and the randomness of one transaction. */
record Seed(Instant time, long high, long low) {
    static Seed of(Step step) {
        Random random = step.random();
        return new Seed(step.date(), random.nextLong(), random.nextLong());
    }

    /** A random number, by its place among those of the transaction. */
    long random(long index) {
        return Digest.of(SqlEncoding.newWriter()
                        .putLong(high)
                        .putLong(low)
                        .putLong(index)
                        .toBytes())
                .first();
    }
}
