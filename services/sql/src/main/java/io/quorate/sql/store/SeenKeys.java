package io.quorate.sql.store;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/** A Bloom filter of every key that was ever committed, which spares most inserts a query. It decides no outcome. */
final class SeenKeys {
    /** The filter takes at most 8 MiB, and a 128th of the heap. */
    private static final int INDEX_BITS = Math.min(
            26, Long.SIZE - 1 - Long.numberOfLeadingZeros(Runtime.getRuntime().maxMemory() / 128 * Byte.SIZE));

    private static final long MIX = 0x9E3779B97F4A7C15L;

    private final BitSet bits = new BitSet(1 << INDEX_BITS);

    /** One transaction's keys. They stay its own until it commits, or a master's replay would meet its speculation's. */
    final class Draft {
        private Set<Long> own = new HashSet<>();

        /** Returns false if the key is certainly new. */
        boolean add(String rule, Stored.Key key) {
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
