package io.quorate.tuples.state;

import io.quorate.tuples.wire.TupleFields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.random.RandomGenerator;

/**
 * Hashes fields for the indexes. Each instance of the service picks a random seed, so that a client cannot choose
 * tuples that collide and make searches slow.
 *
 * <p>The seed differs between replicas, so no result may depend on it. None does: an index only proposes candidates,
 * oldest first, and each is then compared with the pattern.
 */
public final class FieldHasher {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final long seed;
    private final long multiplier;

    public FieldHasher(RandomGenerator random) {
        seed = random.nextLong();
        multiplier = random.nextLong() | 1L << 62 | 1;
    }

    /** Returns one hash for each field of a tuple or pattern. */
    long[] of(byte[] fields) {
        long[] hashes = new long[TupleFields.count(fields)];
        for (int i = 0, at = 0; i < hashes.length; i++) {
            int end = TupleFields.end(fields, at);
            long hash = seed;
            for (; at + Long.BYTES <= end; at += Long.BYTES) {
                hash = mix(hash ^ (long) LONGS.get(fields, at));
            }
            long rest = 1;
            for (; at < end; at++) {
                rest = rest << 8 | (fields[at] & 0xff);
            }
            hashes[i] = mix(hash ^ rest);
        }
        return hashes;
    }

    /** Combines the hashes of the fields that a mask selects into one index key. */
    long key(long[] hashes, int mask) {
        long key = seed;
        for (int left = mask; left != 0; left &= left - 1) {
            key = mix(key ^ hashes[Integer.numberOfTrailingZeros(left)]);
        }
        return key;
    }

    private long mix(long value) {
        return value * multiplier ^ Math.multiplyHigh(value, multiplier);
    }
}
