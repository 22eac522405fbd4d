package io.quorate.kv.state;

import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Rows;
import io.quorate.kv.wire.Span;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Every change since the oldest revision that can still be read, in order.
 *
 * <p>The index by key is derived, and brought up to date when a read needs it. So where nobody reads the past, a write
 * pays only for a place in the log.
 */
final class History {
    /** Bounds the indexing that one read may have to do. */
    private static final int MOST_UNINDEXED = Limits.ENTRIES;

    private final Ring<Change> log = new Ring<>();
    private final NavigableMap<byte[], Trail> index = new TreeMap<>(Arrays::compareUnsigned);

    /** The changes that are dated before all later ones. Their dates ascend, so they can be searched. */
    private final Ring<Change> byDate = new Ring<>();

    /**
     * The revisions that restores have skipped: from the one that the store went on from, to the last of the backup. Both
     * ends show the same keys. Those between may have meant something in the old cluster, and must not pass for ours.
     */
    private final NavigableMap<Long, Long> skips = new TreeMap<>();

    private int indexed;
    private long oldestRevision;
    private long oldestMillis;
    private long bytes;
    private long heapBytes;

    /** How many changes {@link #heapBytesAfter} last left out, and their heap. This only saves it work. */
    private int passed;

    private long passedHeapBytes;

    History(long oldestRevision, long oldestMillis) {
        this.oldestRevision = oldestRevision;
        this.oldestMillis = oldestMillis;
    }

    /** The oldest revision that can be read. Its own changes are gone. */
    long oldestRevision() {
        return oldestRevision;
    }

    /** The date of that revision. */
    long oldestMillis() {
        return oldestMillis;
    }

    long bytes() {
        return bytes;
    }

    long heapBytes() {
        return heapBytes;
    }

    /** The heap of the changes that were made after a moment, as {@link Change#elapsedMillis} counts time. */
    long heapBytesAfter(long elapsedMillis) {
        while (passed < log.size() && log.get(passed).elapsedMillis() <= elapsedMillis) {
            passedHeapBytes += log.get(passed++).heapBytes();
        }
        while (passed > 0 && log.get(passed - 1).elapsedMillis() > elapsedMillis) {
            passedHeapBytes -= log.get(--passed).heapBytes();
        }
        return heapBytes - passedHeapBytes;
    }

    /** Whether the dates ascend and also say how old each change is, as they do until a clock jumps or all replicas stop. */
    boolean datesGiveAges() {
        for (int place = 0; place < log.size(); place++) {
            if (log.get(place).dateMillis() != log.get(place).elapsedMillis()) {
                return false;
            }
        }
        return log.size() == 0 || log.get(0).dateMillis() >= oldestMillis;
    }

    int size() {
        return log.size();
    }

    Change get(int place) {
        return log.get(place);
    }

    /** The place of the first change of this revision or a later one. */
    int placeOf(long revision) {
        return log.firstWhere(change -> change.revision() >= revision);
    }

    void add(Change change) {
        log.add(change);
        bytes += change.bytes();
        heapBytes += change.heapBytes();
        while (byDate.size() > 0 && supersedes(change, byDate.get(byDate.size() - 1))) {
            byDate.removeLast();
        }
        byDate.add(change);
        indexThrough(log.size() - MOST_UNINDEXED);
    }

    private static boolean supersedes(Change change, Change earlier) {
        return earlier.dateMillis() >= change.dateMillis();
    }

    /** Drops the changes of one revision, and gives their number. */
    int dropOldest() {
        oldestRevision = log.get(0).revision();
        oldestMillis = log.get(0).dateMillis();
        if (byDate.get(0).revision() == oldestRevision) {
            byDate.removeFirst();
        }
        skips.headMap(oldestRevision, true).clear();
        int count = 0;
        for (; log.size() > 0 && log.get(0).revision() == oldestRevision; count++) {
            Change change = log.removeFirst();
            bytes -= change.bytes();
            heapBytes -= change.heapBytes();
            if (passed > 0) {
                passed--;
                passedHeapBytes -= change.heapBytes();
            }
            if (indexed > 0) {
                indexed--;
                index.computeIfPresent(Rows.key(change.after()), (key, trail) -> trail.dropOldest() ? trail : null);
            }
        }
        return count;
    }

    void requireKept(long revision) {
        if (revision < oldestRevision) {
            throw new Gone(oldestRevision);
        }
        Map.Entry<Long, Long> skip = skips.higherEntry(revision);
        if (skip != null && revision > skip.getValue()) {
            throw new Gone(skip.getKey());
        }
    }

    NavigableMap<Long, Long> skips() {
        return Collections.unmodifiableNavigableMap(skips);
    }

    void addSkip(long lastBefore, long firstAfter) {
        skips.put(firstAfter, lastBefore);
    }

    /** The newest revision whose date is not after this one. */
    long revisionAt(long dateMillis) {
        int later = byDate.firstWhere(change -> change.dateMillis() > dateMillis);
        if (later == 0 && oldestRevision > 0 && dateMillis < oldestMillis) {
            throw new Gone(oldestRevision);
        }
        return later == 0 ? oldestRevision : byDate.get(later - 1).revision();
    }

    /** The trails of the keys in a span that have changes. */
    NavigableMap<byte[], Trail> trails(Span span) {
        indexThrough(log.size());
        return span.isEndless()
                ? index.tailMap(span.from(), true)
                : index.subMap(span.from(), true, span.isEmpty() ? span.from() : span.to(), false);
    }

    private void indexThrough(int count) {
        for (; indexed < count; indexed++) {
            Change change = log.get(indexed);
            index.computeIfAbsent(Rows.key(change.after()), key -> new Trail()).add(change);
        }
    }
}
