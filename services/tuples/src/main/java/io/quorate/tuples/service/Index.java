package io.quorate.tuples.service;

import java.util.Arrays;

/**
 * The slots of a {@link Shape} by a hash of some fields, each chain in the order of adding. It is all arrays of numbers,
 * so that a million rows give the garbage collector nothing to follow.
 */
final class Index {
    private static final int FIRST_CELLS = 4;

    final int mask;
    /** Circular chains, by slot. */
    private int[] next;

    private int[] previous;

    /** An open-addressed table of chains, in which a length of 0 marks a free cell. */
    private long[] keys = new long[FIRST_CELLS];

    private int[] firsts = new int[FIRST_CELLS];
    private int[] lengths = new int[FIRST_CELLS];
    private int chains;

    Index(int mask, int slots) {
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

    /** Only for a chain that is not empty. */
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

    /** Moves later cells back into a freed one, wherever a search for them would otherwise stop at it. */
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
