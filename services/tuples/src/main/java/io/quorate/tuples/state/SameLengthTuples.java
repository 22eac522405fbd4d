package io.quorate.tuples.state;

import static java.util.Objects.requireNonNull;

import io.quorate.tuples.wire.TupleFields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds and searches a space's tuples that have the same number of fields. A pattern can only match tuples of its own
 * length, so each length has a table of its own.
 *
 * <p>Every field has a hash index. A search follows the shortest chain among the indexes that its pattern can use, and
 * so visits candidates oldest first. If searches on some combination of fields keep meeting candidates that do not
 * match, that combination gets a joint index.
 *
 * <p>Queries can create joint indexes, so these differ between replicas. They change only the speed of a search, never
 * its result.
 */
final class SameLengthTuples {
    private static final int FIRST_SLOTS = 4;
    private static final int MOST_JOINT_INDEXES = 4;
    private static final int MOST_COUNTED_MASKS = 64;

    /** A search that meets no more than this many mismatches does not count towards a joint index. */
    private static final int FREE_MISSES = 32;

    private static final int BOOKMARKS = 61;

    private final int length;
    private final FieldHasher hasher;

    /**
     * First the index on no field, which chains all tuples in order. Then one index for each field. Then the joint
     * indexes, oldest first.
     */
    private final List<FieldHashIndex> indexes = new ArrayList<>();

    private final Map<Integer, Long> missesByMask = new HashMap<>();
    /**
     * The slots at which recent pages of scans ended, hashed by the tuple's number. An entry may be stale, so it is
     * checked before use.
     */
    private final int[] bookmarks = new int[BOOKMARKS];

    private @Nullable StoredTuple[] rows = new StoredTuple[0];
    private int[] freeSlots = new int[0];
    private int free;
    private int size;

    SameLengthTuples(int length, FieldHasher hasher) {
        this.length = length;
        this.hasher = hasher;
        reset(FIRST_SLOTS);
    }

    /**
     * Returns the most indexes on fields that tuples of this length can have: one for each field, and the joint ones.
     */
    static int mostFieldIndexes(int length) {
        return length + (length < 3 ? Math.max(0, length - 1) : MOST_JOINT_INDEXES);
    }

    private void reset(int slots) {
        rows = new StoredTuple[slots];
        freeSlots = new int[slots];
        free = 0;
        size = 0;
        indexes.clear();
        indexes.add(new FieldHashIndex(0, slots));
        for (int field = 0; field < length; field++) {
            indexes.add(new FieldHashIndex(1 << field, slots));
        }
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Adds a tuple, which must be newer than all the others, because the chains are kept in the order of adding. */
    void add(StoredTuple row) {
        if (size == rows.length) {
            rows = Arrays.copyOf(rows, 2 * size);
            freeSlots = new int[rows.length];
            indexes.forEach(index -> index.growTo(rows.length));
        }
        row.slot = free > 0 ? freeSlots[--free] : size;
        size++;
        rows[row.slot] = row;
        long[] fields = hasher.of(row.fields);
        for (FieldHashIndex index : indexes) {
            index.add(hasher.key(fields, index.mask), row.slot);
        }
    }

    void remove(StoredTuple row) {
        long[] fields = hasher.of(row.fields);
        for (FieldHashIndex index : indexes) {
            index.remove(hasher.key(fields, index.mask), row.slot);
        }
        rows[row.slot] = null;
        freeSlots[free++] = row.slot;
        size--;
        // Shrink the arrays. Otherwise they would keep memory that the budget no longer counts.
        if (rows.length > 16 && size < rows.length / 4) {
            List<StoredTuple> left = all();
            reset(Math.max(FIRST_SLOTS, 2 * size));
            left.forEach(this::add);
        }
    }

    List<StoredTuple> all() {
        List<StoredTuple> all = new ArrayList<>(size);
        FieldHashIndex order = indexes.get(0);
        for (int slot = order.first(hasher.key(new long[0], 0)); all.size() < size; slot = order.after(slot)) {
            all.add(requireNonNull(rows[slot]));
        }
        return all;
    }

    /**
     * Passes the matching tuples to a visitor, oldest first, until it returns false. The visitor must not change the
     * space.
     *
     * @param after only tuples with a greater number are visited
     * @param least how many matches the caller needs. If there cannot be so many, none may be visited.
     * @return how many tuples were looked at
     */
    int search(byte[] pattern, long after, long least, Predicate<StoredTuple> visitor) {
        int mask = TupleFields.mask(pattern);
        long[] fields = hasher.of(pattern);
        FieldHashIndex best = indexes.get(0);
        int shortest = size;
        for (FieldHashIndex index : indexes) {
            int chain = (index.mask & ~mask) == 0 ? index.length(hasher.key(fields, index.mask)) : size;
            if (chain < shortest) {
                best = index;
                shortest = chain;
            }
        }
        int seen = 0;
        int misses = 0;
        int first = best.first(hasher.key(fields, best.mask));
        int slot = after == 0 ? first : resumption(pattern, after, first);
        for (boolean more = shortest > 0 && shortest >= least;
                more && (seen == 0 || slot != first);
                seen++, slot = best.after(slot)) {
            StoredTuple row = requireNonNull(rows[slot]);
            if (row.removed || row.number <= after) {
                continue;
            }
            if (TupleFields.matches(pattern, row.fields)) {
                more = visitor.test(row);
                if (!more && after != 0) {
                    bookmarks[Math.floorMod(row.number, BOOKMARKS)] = slot;
                }
            } else {
                misses++;
            }
        }
        // A single field already has an index. Its mismatches are hash collisions, which another index would not avoid.
        if (misses > FREE_MISSES && Integer.bitCount(mask) > 1) {
            onMisses(mask, misses);
        }
        return seen;
    }

    /**
     * Returns the slot at which the previous page ended if that is still known, and otherwise {@code first}. A matching
     * tuple is in every chain that the search might follow, so the search can start there and skip the earlier pages.
     */
    private int resumption(byte[] pattern, long after, int first) {
        int slot = bookmarks[Math.floorMod(after, BOOKMARKS)];
        StoredTuple marked = slot < rows.length ? rows[slot] : null;
        return marked != null && marked.number == after && TupleFields.matches(pattern, marked.fields) ? slot : first;
    }

    /**
     * Builds a joint index once searches on these fields have met as many mismatches as there are tuples. Building it
     * then costs no more than was already wasted, so no sequence of searches can make the indexing dominate.
     */
    private void onMisses(int mask, int misses) {
        if (missesByMask.size() >= MOST_COUNTED_MASKS) {
            missesByMask.clear();
        }
        if (missesByMask.merge(mask, (long) misses, Long::sum) < size) {
            return;
        }
        missesByMask.remove(mask);
        if (indexes.size() == 1 + length + MOST_JOINT_INDEXES) {
            indexes.remove(1 + length);
        }
        FieldHashIndex joint = new FieldHashIndex(mask, rows.length);
        all().forEach(row -> joint.add(hasher.key(hasher.of(row.fields), mask), row.slot));
        indexes.add(joint);
    }
}
