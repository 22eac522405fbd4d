package io.quorate.tuples.state;

import java.util.Arrays;

/**
 * A hash index on some of the fields of the tuples in a {@link SameLengthTuples}. Tuples are known by their slot numbers. Those
 * with the same key form a chain, oldest first.
 *
 * <p>It consists only of arrays of numbers, so even a million tuples give the garbage collector no references to trace.
 */
final class FieldHashIndex {
    private static final int FIRST_CELLS = 4;

    /** Bit i is set if field i is part of the key. */
    final int mask;
    /** For each slot, the next and the previous slot of its chain. The chains are circular. */
    private int[] next;

    private int[] previous;

    /**
     * A hash table with linear probing, in three parallel arrays: each chain's key, first slot and length. A length of
     * 0 marks a free cell.
     */
    private long[] keys = new long[FIRST_CELLS];

    private int[] firsts = new int[FIRST_CELLS];
    private int[] lengths = new int[FIRST_CELLS];
    private int chains;

    FieldHashIndex(int mask, int slots) {
        this.mask = mask;
        next = new int[slots];
        previous = new int[slots];
    }

    void growTo(int slots) {
        next = Arrays.copyOf(next, slots);
        previous = Arrays.copyOf(previous, slots);
    }

    int length(long key) {
        return lengths[cell(key)];
    }

    /** Returns the oldest slot of a chain. The result has no meaning if the chain is empty. */
    int first(long key) {
        return firsts[cell(key)];
    }

    int after(int slot) {
        return next[slot];
    }

    void add(long key, int slot) {
        int cell = cell(key);
        if (lengths[cell]++ > 0) {
            int first = firsts[cell];
            link(previous[first], slot);
            link(slot, first);
            return;
        }
        keys[cell] = key;
        firsts[cell] = slot;
        link(slot, slot);
        if (++chains > keys.length / 4 * 3) {
            resize(2 * keys.length);
        }
    }

    void remove(long key, int slot) {
        int cell = cell(key);
        if (--lengths[cell] == 0) {
            chains--;
            close(cell);
            if (chains < keys.length / 4 && keys.length > FIRST_CELLS) {
                resize(keys.length / 2);
            }
            return;
        }
        firsts[cell] = firsts[cell] == slot ? next[slot] : firsts[cell];
        link(previous[slot], next[slot]);
    }

    private void link(int before, int after) {
        next[before] = after;
        previous[after] = before;
    }

    private int cell(long key) {
        int last = keys.length - 1;
        int cell = (int) key & last;
        while (lengths[cell] != 0 && keys[cell] != key) {
            cell = (cell + 1) & last;
        }
        return cell;
    }

    /**
     * Fills a freed cell by moving later cells back. Otherwise a probe for one of those would stop at the gap and miss
     * it.
     */
    private void close(int freed) {
        int last = keys.length - 1;
        int gap = freed;
        for (int cell = (gap + 1) & last; lengths[cell] != 0; cell = (cell + 1) & last) {
            if (((cell - (int) keys[cell]) & last) >= ((cell - gap) & last)) {
                fill(gap, keys[cell], firsts[cell], lengths[cell]);
                lengths[cell] = 0;
                gap = cell;
            }
        }
    }

    private void resize(int cells) {
        long[] oldKeys = keys;
        int[] oldFirsts = firsts;
        int[] oldLengths = lengths;
        keys = new long[cells];
        firsts = new int[keys.length];
        lengths = new int[keys.length];
        for (int old = 0; old < oldKeys.length; old++) {
            if (oldLengths[old] != 0) {
                fill(cell(oldKeys[old]), oldKeys[old], oldFirsts[old], oldLengths[old]);
            }
        }
    }

    private void fill(int cell, long key, int first, int length) {
        keys[cell] = key;
        firsts[cell] = first;
        lengths[cell] = length;
    }
}
