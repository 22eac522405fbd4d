package io.quorate.kv.state;

import io.quorate.HeapCost;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvRowFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the current row of each key, sorted, in a list of leaves that each hold up to 128 rows. This takes much less
 * memory than a tree map, which would need a node and a copy of the key for each row.
 *
 * <p>A search touches as few rows as it can, since each is likely to be a cache miss. It picks the leaf by its floor,
 * which is the lowest key that may be in it. Within the leaf it compares hints, which are eight bytes of each key, kept
 * together in one array.
 *
 * <p>How the rows are divided among the leaves depends on the order of past writes, and so differs after a restore. No
 * result may depend on it, or the replicas would diverge.
 */
final class SortedRows {
    /**
     * The heap charged to each row for its part of a leaf. Two neighbouring leaves together always hold more than half
     * a leaf's capacity, so on average the leaves are at least a quarter full.
     */
    private static final int PLACE_BYTES = 56;

    /**
     * A floor that is longer than this is always the key of its leaf's first row. Each row with so long a key is
     * charged for that copy.
     */
    private static final int SHORT_FLOOR_BYTES = 64;

    private static final int LEAF_ROWS = 128;

    /** Never empty. A leaf is empty only if it is the only one. */
    private final List<Leaf> leaves = new ArrayList<>(List.of(new Leaf(RevisionedTable.NOTHING)));

    private long size;

    private static final class Leaf {
        final byte[][] rows = new byte[LEAF_ROWS][];
        final long[] hints = new long[LEAF_ROWS];

        /** This leaf holds the keys from its floor up to, but excluding, the next leaf's floor. */
        byte[] floor;

        /** The length of the prefix that all keys which could be in this leaf share. The hints start after it. */
        int shared;

        int size;

        Leaf(byte[] floor) {
            this.floor = floor;
        }

        /** As {@link Arrays#binarySearch(int[], int)}. */
        int search(byte[] key) {
            int low = 0;
            int high = size - 1;
            long hint = KvRowFormat.hintOfKey(key, shared);
            while (low <= high) {
                int middle = (low + high) >>> 1;
                int order = hints[middle] != hint
                        ? Long.compareUnsigned(hints[middle], hint)
                        : KvRowFormat.compareKey(rows[middle], key);
                if (order == 0) {
                    return middle;
                }
                if (order < 0) {
                    low = middle + 1;
                } else {
                    high = middle - 1;
                }
            }
            return -low - 1;
        }

        int rowsBelow(byte[] key) {
            int index = search(key);
            return index < 0 ? -index - 1 : index;
        }

        void insert(int index, byte[] row) {
            System.arraycopy(rows, index, rows, index + 1, size - index);
            System.arraycopy(hints, index, hints, index + 1, size - index);
            rows[index] = row;
            hints[index] = KvRowFormat.hint(row, shared);
            size++;
        }

        void remove(int index) {
            size--;
            System.arraycopy(rows, index + 1, rows, index, size - index);
            System.arraycopy(hints, index + 1, hints, index, size - index);
            Arrays.fill(rows, size, size + 1, null);
        }

        void moveTail(int from, Leaf to) {
            System.arraycopy(rows, from, to.rows, to.size, size - from);
            to.size += size - from;
            Arrays.fill(rows, from, size, null);
            size = from;
        }
    }

    /** Returns the heap that a row and its part of a leaf take. */
    static long heapBytes(byte[] row) {
        int keyLength = KvRowFormat.keyLength(row);
        return HeapCost.ofArray(row.length)
                + PLACE_BYTES
                + (keyLength > SHORT_FLOOR_BYTES ? HeapCost.ofArray(keyLength) : 0);
    }

    long size() {
        return size;
    }

    byte @Nullable [] get(byte[] key) {
        Leaf leaf = leaves.get(leafOf(key));
        int index = leaf.search(key);
        return index < 0 ? null : leaf.rows[index];
    }

    /** Stores a row, and returns the one that it replaces, if any. */
    byte @Nullable [] put(byte[] key, byte[] row) {
        int place = leafOf(key);
        Leaf leaf = leaves.get(place);
        int index = leaf.search(key);
        if (index >= 0) {
            byte[] old = leaf.rows[index];
            leaf.rows[index] = row;
            return old;
        }
        index = -index - 1;
        if (leaf.size == LEAF_ROWS) {
            // When keys arrive in order, as in a restore, start an empty leaf and leave this one full.
            int kept = index == LEAF_ROWS && place == leaves.size() - 1 ? LEAF_ROWS : LEAF_ROWS / 2;
            Leaf next = new Leaf(kept == LEAF_ROWS ? key.clone() : KvRowFormat.key(leaf.rows[kept]));
            leaf.moveTail(kept, next);
            leaves.add(place + 1, next);
            renewHints(place);
            renewHints(place + 1);
            if (index > kept || kept == LEAF_ROWS) {
                leaf = next;
                index -= kept;
            }
        }
        leaf.insert(index, row);
        size++;
        return null;
    }

    byte @Nullable [] remove(byte[] key) {
        int place = leafOf(key);
        Leaf leaf = leaves.get(place);
        int index = leaf.search(key);
        if (index < 0) {
            return null;
        }
        byte[] old = leaf.rows[index];
        leaf.remove(index);
        size--;
        boolean mergedAway = !mergeWithNext(place) && mergeWithNext(place - 1);
        if (!mergedAway && index == 0 && leaf.floor.length > SHORT_FLOOR_BYTES) {
            // Otherwise the deleted key would stay in the heap as the floor, with no row charged for it.
            leaf.floor = KvRowFormat.key(leaf.rows[0]);
            renewHints(place - 1);
            renewHints(place);
        }
        return old;
    }

    /** Counts the keys in a range, in time proportional to the number of leaves that it covers. */
    long count(KeySpan span) {
        if (span.isEmpty()) {
            return 0;
        }
        Place from = placeOf(span.from());
        Place to = endOf(span);
        long count = (long) to.index - from.index;
        for (int place = from.leaf; place < to.leaf; place++) {
            count += leaves.get(place).size;
        }
        return count;
    }

    /** Iterates over a range. The rows must not be changed while the iterator is in use. */
    SortedRowIterator walk(KeySpan span, boolean descending) {
        Place start = descending ? endOf(span) : placeOf(span.from());
        return new SortedRowIterator() {
            private int leaf = start.leaf;
            private int index = start.index;

            @Override
            public byte @Nullable [] next() {
                byte[] row = descending ? backward() : forward();
                return row != null && span.holdsRow(row) ? row : null;
            }

            private byte @Nullable [] forward() {
                if (index == leaves.get(leaf).size) {
                    if (leaf == leaves.size() - 1) {
                        return null;
                    }
                    leaf++;
                    index = 0;
                }
                return leaves.get(leaf).rows[index++];
            }

            private byte @Nullable [] backward() {
                if (index == 0) {
                    if (leaf == 0) {
                        return null;
                    }
                    index = leaves.get(--leaf).size;
                }
                return leaves.get(leaf).rows[--index];
            }
        };
    }

    /** A position between two rows: just before the row at this index of this leaf. */
    private record Place(int leaf, int index) {}

    private Place placeOf(byte[] key) {
        int leaf = leafOf(key);
        return new Place(leaf, leaves.get(leaf).rowsBelow(key));
    }

    private Place endOf(KeySpan span) {
        int last = leaves.size() - 1;
        return span.isEndless() ? new Place(last, leaves.get(last).size) : placeOf(span.to());
    }

    /** The last leaf whose floor is not above the key. */
    private int leafOf(byte[] key) {
        int low = 0;
        int high = leaves.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (Arrays.compareUnsigned(leaves.get(middle).floor, key) <= 0) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    private boolean mergeWithNext(int place) {
        if (place < 0 || place == leaves.size() - 1) {
            return false;
        }
        Leaf left = leaves.get(place);
        Leaf right = leaves.get(place + 1);
        if (left.size > 0 && right.size > 0 && left.size + right.size > LEAF_ROWS / 2) {
            return false;
        }
        right.moveTail(0, left);
        leaves.remove(place + 1);
        renewHints(place);
        return true;
    }

    private void renewHints(int place) {
        Leaf leaf = leaves.get(place);
        leaf.shared = place == leaves.size() - 1 ? 0 : Arrays.mismatch(leaf.floor, leaves.get(place + 1).floor);
        for (int i = 0; i < leaf.size; i++) {
            leaf.hints[i] = KvRowFormat.hint(leaf.rows[i], leaf.shared);
        }
    }
}
