package io.quorate.sql.store;

import java.util.BitSet;
import java.util.Objects;

/** A Bloom filter of every key that was ever written, which spares most inserts a query. It decides no outcome. */
final class SeenKeys {
    private static final int INDEX_BITS = 26;
    private static final long MIX = 0x9E3779B97F4A7C15L;

    private final BitSet bits = new BitSet();

    /** Returns false if the key is certainly new. */
    boolean add(String rule, Stored.Key key) {
        long hash = key.table().hashCode() * MIX + rule.hashCode();
        for (Object value : key.values()) {
            hash = (Long.rotateLeft(hash, 29) + Objects.hashCode(value)) * MIX;
        }
        int one = (int) (hash >>> (Long.SIZE - INDEX_BITS));
        int other = (int) ((Long.rotateLeft(hash, 29) * MIX) >>> (Long.SIZE - INDEX_BITS));
        boolean seen = bits.get(one) && bits.get(other);
        bits.set(one);
        bits.set(other);
        return seen;
    }
}
