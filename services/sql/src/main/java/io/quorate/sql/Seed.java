package io.quorate.sql;

import io.quorate.Step;
import io.quorate.jdbc.protocol.Digest;
import io.quorate.jdbc.protocol.SqlEncoding;
import java.time.Instant;
import java.util.Random;

/**
 * The time and the random seed of one transaction. Both come from an ordered command, so all replicas agree on them.
 */
record Seed(Instant time, long high, long low) {
    static Seed of(Step step) {
        Random random = step.random();
        return new Seed(step.date(), random.nextLong(), random.nextLong());
    }

    /** Returns the transaction's random number with this index. */
    long random(long index) {
        return Digest.of(SqlEncoding.newWriter()
                        .putLong(high)
                        .putLong(low)
                        .putLong(index)
                        .toBytes())
                .first();
    }
}
