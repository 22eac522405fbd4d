package io.quorate.tuples.service;

import static java.util.Objects.requireNonNull;

import io.quorate.tuples.wire.Fields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A space's rows of one length, oldest first, with an index on every field. A search follows the shortest chain among
 * its fields. Where that keeps leading past rows that do not match, those fields get an index together.
 */
final class Shape {
    private static final int FIRST_SLOTS = 4;
    private static final int MOST_JOINT_INDEXES = 4;
    private static final int MOST_COUNTED_MASKS = 64;

    /** So few are passed sooner than an index is made. */
    private static final int FREE_MISSES = 32;

    private static final int BOOKMARKS = 61;

    private final int length;
    private final Hashes hashes;

    /** That of no field, those of single fields, and the joint ones, oldest first. */
    private final List<Index> indexes = new ArrayList<>();

    private final Map<Integer, Long> missesByMask = new HashMap<>();
    /** The slots at which pages have lately ended, by their rows' numbers. They are hints, and checked before use. */
    private final int[] bookmarks = new int[BOOKMARKS];

    private @Nullable Row[] rows = new Row[0];
    private int[] freeSlots = new int[0];
    private int free;
    private int size;

    Shape(int length, Hashes hashes) {
        this.length = length;
        this.hashes = hashes;
        reset(FIRST_SLOTS);
    }

    /** How many indexes on fields the rows of a length can have: one for each field, and the joint ones. */
    static int mostFieldIndexes(int length) {
        return length + (length < 3 ? Math.max(0, length - 1) : MOST_JOINT_INDEXES);
    }

    private void reset(int slots) {
        rows = new Row[slots];
        freeSlots = new int[slots];
        free = 0;
        size = 0;
        indexes.clear();
        indexes.add(new Index(0, slots));
        for (int field = 0; field < length; field++) {
            indexes.add(new Index(1 << field, slots));
        }
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** The row must be newer than all others. */
    void add(Row row) {
        if (size == rows.length) {
            rows = Arrays.copyOf(rows, 2 * size);
            freeSlots = new int[rows.length];
            indexes.forEach(index -> index.growTo(rows.length));
        }
        row.slot = free > 0 ? freeSlots[--free] : size;
        size++;
        rows[row.slot] = row;
        long[] fields = hashes.of(row.fields);
        for (Index index : indexes) {
            index.add(hashes.key(fields, index.mask), row.slot);
        }
    }

    void remove(Row row) {
        long[] fields = hashes.of(row.fields);
        for (Index index : indexes) {
            index.remove(hashes.key(fields, index.mask), row.slot);
        }
        rows[row.slot] = null;
        freeSlots[free++] = row.slot;
        size--;
        // Or the heap would stay taken while the space counts as nearly empty.
        if (rows.length > 16 && size < rows.length / 4) {
            List<Row> left = all();
            reset(Math.max(FIRST_SLOTS, 2 * size));
            left.forEach(this::add);
        }
    }

    List<Row> all() {
        List<Row> all = new ArrayList<>(size);
        Index order = indexes.get(0);
        for (int slot = order.first(hashes.key(new long[0], 0)); all.size() < size; slot = order.after(slot)) {
            all.add(requireNonNull(rows[slot]));
        }
        return all;
    }

    /**
     * Shows the matches after a row's number to a visitor, oldest first, while it returns true. It may change nothing.
     *
     * @param least how many it needs; if there cannot be so many, it may be shown none
     * @return how many rows were looked at
     */
    int search(byte[] pattern, long after, long least, Predicate<Row> visitor) {
        int mask = Fields.mask(pattern);
        long[] fields = hashes.of(pattern);
        Index best = indexes.get(0);
        int shortest = size;
        for (Index index : indexes) {
            int chain = (index.mask & ~mask) == 0 ? index.length(hashes.key(fields, index.mask)) : size;
            if (chain < shortest) {
                best = index;
                shortest = chain;
            }
        }
        int seen = 0;
        int misses = 0;
        int first = best.first(hashes.key(fields, best.mask));
        int slot = after == 0 ? first : resumption(pattern, after, first);
        for (boolean more = shortest > 0 && shortest >= least;
                more && (seen == 0 || slot != first);
                seen++, slot = best.after(slot)) {
            Row row = requireNonNull(rows[slot]);
            if (row.removed || row.number <= after) {
                continue;
            }
            if (Fields.matches(pattern, row.fields)) {
                more = visitor.test(row);
                if (!more && after != 0) {
                    bookmarks[Math.floorMod(row.number, BOOKMARKS)] = slot;
                }
            } else {
                misses++;
            }
        }
        // One field has an index already, so its misses are collisions of hashes, which another would not spare.
        if (misses > FREE_MISSES && Integer.bitCount(mask) > 1) {
            onMisses(mask, misses);
        }
        return seen;
    }

    /** A row that matches is in whichever chain the search follows, so a page need not pass all earlier ones to get there. */
    private int resumption(byte[] pattern, long after, int first) {
        int slot = bookmarks[Math.floorMod(after, BOOKMARKS)];
        Row marked = slot < rows.length ? rows[slot] : null;
        return marked != null && marked.number == after && Fields.matches(pattern, marked.fields) ? slot : first;
    }

    /** An index is made once its lack has cost as much as making it will, so no run of searches can make that a waste. */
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
        Index joint = new Index(mask, rows.length);
        all().forEach(row -> joint.add(hashes.key(hashes.of(row.fields), mask), row.slot));
        indexes.add(joint);
    }
}
