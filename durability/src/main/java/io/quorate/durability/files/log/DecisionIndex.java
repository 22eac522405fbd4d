package io.quorate.durability.files.log;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Maps each decided instance to the position of its record in the log. Consecutive instances share an array, so the
 * index takes eight bytes for each. It is not thread-safe.
 */
final class DecisionIndex {
    static final long ABSENT = -1;
    private static final int RUN_INSTANCES = 4096;

    /** The positions of consecutive instances. */
    private static final class Run {
        long[] positions = new long[16];
        int count;
    }

    private final NavigableMap<Long, Run> runs = new TreeMap<>();

    /** Records a decision's position, and drops any entries for this or later instances. */
    void put(long instance, long position) {
        dropAfter(instance - 1);
        Map.Entry<Long, Run> last = runs.lastEntry();
        Run run;
        if (last != null && end(last) == instance && last.getValue().count < RUN_INSTANCES) {
            run = last.getValue();
        } else {
            run = new Run();
            runs.put(instance, run);
        }
        if (run.count == run.positions.length) {
            run.positions = Arrays.copyOf(run.positions, 2 * run.count);
        }
        run.positions[run.count++] = position;
    }

    long position(long instance) {
        Map.Entry<Long, Run> run = runs.floorEntry(instance);
        return run == null || instance >= end(run) ? ABSENT : run.getValue().positions[(int) (instance - run.getKey())];
    }

    /** The first instance after this one that is in the index, or {@link #ABSENT}. */
    long after(long instance) {
        return position(instance + 1) != ABSENT
                ? instance + 1
                : Objects.requireNonNullElse(runs.higherKey(instance), ABSENT);
    }

    void dropAfter(long instance) {
        while (!runs.isEmpty() && runs.lastKey() > instance) {
            runs.pollLastEntry();
        }
        Map.Entry<Long, Run> last = runs.lastEntry();
        if (last != null && end(last) > instance) {
            last.getValue().count = (int) (instance + 1 - last.getKey());
        }
    }

    /** Frees the runs that hold nothing after this instance. */
    void freeThrough(long instance) {
        while (!runs.isEmpty() && end(runs.firstEntry()) - 1 <= instance) {
            runs.pollFirstEntry();
        }
    }

    private static long end(Map.Entry<Long, Run> run) {
        return run.getKey() + run.getValue().count;
    }
}
