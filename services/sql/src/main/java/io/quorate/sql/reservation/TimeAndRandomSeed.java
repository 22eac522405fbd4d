package io.quorate.sql.reservation;

import io.quorate.Step;
import io.quorate.jdbc.protocol.ResultDigest;
import io.quorate.jdbc.protocol.SqlEncoding;
import java.time.Instant;
import java.util.Random;

/**
 * The time and the random seed of one transaction. Both come from an ordered command, so all replicas agree on them.
 */
public record TimeAndRandomSeed(Instant time, long high, long low) {
    public static TimeAndRandomSeed of(Step step) {
        Random random = step.random();
        return new TimeAndRandomSeed(step.date(), random.nextLong(), random.nextLong());
    }

    /** Returns the transaction's random number with this index. */
    public long random(long index) {
        return ResultDigest.of(SqlEncoding.newWriter()
                        .putLong(high)
                        .putLong(low)
                        .putLong(index)
                        .toBytes())
                .first();
    }
}
