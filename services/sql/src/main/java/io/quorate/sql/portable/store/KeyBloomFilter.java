package io.quorate.sql.portable.store;

import io.quorate.sql.portable.store.database.StoredTable;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/**
 * A Bloom filter of the unique keys that have been committed since the engine started. It saves most inserts the query
 * for a duplicate. The filter differs between replicas, so it may only save work, and must never decide an outcome or a
 * charge.
 */
final class KeyBloomFilter {
    /** The filter takes at most 8 MiB, and a 128th of the heap. */
    private static final int INDEX_BITS = Math.min(
            26, Long.SIZE - 1 - Long.numberOfLeadingZeros(Runtime.getRuntime().maxMemory() / 128 * Byte.SIZE));

    private static final long MIX = 0x9E3779B97F4A7C15L;

    private final BitSet bits = new BitSet(1 << INDEX_BITS);

    /**
     * The keys of one open transaction. They enter the filter only at its commit. Otherwise the master, which runs a
     * transaction speculatively before it runs it in order, would find every key already there.
     */
    final class Uncommitted {
        private Set<Long> own = new HashSet<>();

        /**
         * Adds a key of the unique index with this name, which is empty for the primary key. Returns false if the key
         * is certainly new.
         */
        boolean add(String rule, StoredTable.Key key) {
            long hash = key.table().hashCode() * MIX + rule.hashCode();
            for (Object value : key.values()) {
                hash = (Long.rotateLeft(hash, 29) + Objects.hashCode(value)) * MIX;
            }
            return !own.add(hash) || (bits.get(one(hash)) && bits.get(other(hash)));
        }

        void end(boolean commit) {
            if (commit) {
                for (long hash : own) {
                    bits.set(one(hash));
                    bits.set(other(hash));
                }
            }
            own = new HashSet<>();
        }
    }

    private static int one(long hash) {
        return (int) (hash >>> (Long.SIZE - INDEX_BITS));
    }

    private static int other(long hash) {
        return one(Long.rotateLeft(hash, 29) * MIX);
    }
}
