package io.quorate.kv.state;

import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRowFormat;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Keeps every change since the oldest readable revision, in order. Watches, reads of past revisions and rewinds are all
 * served from it.
 *
 * <p>The index by key is derived from the list of changes, and is updated only when a read needs it or it has fallen
 * far behind. So while nobody reads the past, a write costs little more than an append.
 */
final class ChangeHistory {
    /**
     * The index is never more than this many changes behind, which bounds the work that one read has to catch up on.
     */
    private static final int MOST_UNINDEXED = KvLimits.ENTRIES;

    private final IndexedQueue<KeyChange> log = new IndexedQueue<>();
    private final NavigableMap<byte[], KeyHistory> index = new TreeMap<>(Arrays::compareUnsigned);

    /**
     * The changes whose date is before that of every later change. Their dates ascend even if the clocks were set back,
     * so {@link #revisionAt} can use a binary search.
     */
    private final IndexedQueue<KeyChange> byDate = new IndexedQueue<>();

    /**
     * The gaps in the revision numbers that restores from a backup have left. Each maps the revision that the restored
     * store went on from to the backup's last revision; both show the same keys. The old cluster may have used the
     * numbers in between for writes that are now lost, so reading them must fail.
     */
    private final NavigableMap<Long, Long> skips = new TreeMap<>();

    private int indexed;
    private long oldestRevision;
    private long oldestMillis;
    private long bytes;
    private long heapBytes;

    /**
     * A cache for {@link #heapBytesAfter}: how many of the oldest changes it left out last time, and their heap. No
     * result depends on it.
     */
    private int passed;

    private long passedHeapBytes;

    ChangeHistory(long oldestRevision, long oldestMillis) {
        this.oldestRevision = oldestRevision;
        this.oldestMillis = oldestMillis;
    }

    /** Returns the oldest revision that can be read. The changes that produced it are no longer kept. */
    long oldestRevision() {
        return oldestRevision;
    }

    /** Returns the date of the oldest readable revision. */
    long oldestMillis() {
        return oldestMillis;
    }

    long bytes() {
        return bytes;
    }

    long heapBytes() {
        return heapBytes;
    }

    /** Returns the heap taken by the changes made after a moment on the clock of {@link KeyChange#elapsedMillis}. */
    long heapBytesAfter(long elapsedMillis) {
        while (passed < log.size() && log.get(passed).elapsedMillis() <= elapsedMillis) {
            passedHeapBytes += log.get(passed++).heapBytes();
        }
        while (passed > 0 && log.get(passed - 1).elapsedMillis() > elapsedMillis) {
            passedHeapBytes -= log.get(--passed).heapBytes();
        }
        return heapBytes - passedHeapBytes;
    }

    /**
     * Whether every change's date equals its elapsed time, so that a snapshot need not store both. That holds until the
     * clocks jump or all replicas are stopped for a while.
     */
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

    KeyChange get(int place) {
        return log.get(place);
    }

    /** Returns the index of the first change of this revision or a later one, or the size if there is none. */
    int placeOf(long revision) {
        return log.firstWhere(change -> change.revision() >= revision);
    }

    void add(KeyChange change) {
        log.add(change);
        bytes += change.bytes();
        heapBytes += change.heapBytes();
        while (byDate.size() > 0 && supersedes(change, byDate.get(byDate.size() - 1))) {
            byDate.removeLast();
        }
        byDate.add(change);
        indexThrough(log.size() - MOST_UNINDEXED);
    }

    private static boolean supersedes(KeyChange change, KeyChange earlier) {
        return earlier.dateMillis() >= change.dateMillis();
    }

    /** Drops all changes of the oldest kept revision, and returns their number. */
    int dropOldest() {
        oldestRevision = log.get(0).revision();
        oldestMillis = log.get(0).dateMillis();
        if (byDate.get(0).revision() == oldestRevision) {
            byDate.removeFirst();
        }
        skips.headMap(oldestRevision, true).clear();
        int count = 0;
        for (; log.size() > 0 && log.get(0).revision() == oldestRevision; count++) {
            KeyChange change = log.removeFirst();
            bytes -= change.bytes();
            heapBytes -= change.heapBytes();
            if (passed > 0) {
                passed--;
                passedHeapBytes -= change.heapBytes();
            }
            if (indexed > 0) {
                indexed--;
                index.computeIfPresent(
                        KvRowFormat.key(change.after()),
                        (key, keyHistory) -> keyHistory.dropOldest() ? keyHistory : null);
            }
        }
        return count;
    }

    /** Throws {@link RevisionGoneException} if the revision has been dropped, or lies in a gap that a restore left. */
    void requireKept(long revision) {
        if (revision < oldestRevision) {
            throw new RevisionGoneException(oldestRevision);
        }
        Map.Entry<Long, Long> skip = skips.higherEntry(revision);
        if (skip != null && revision > skip.getValue()) {
            throw new RevisionGoneException(skip.getKey());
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
            throw new RevisionGoneException(oldestRevision);
        }
        return later == 0 ? oldestRevision : byDate.get(later - 1).revision();
    }

    /** Returns the history of each key in a range that has kept changes. */
    NavigableMap<byte[], KeyHistory> keyHistories(KeySpan span) {
        indexThrough(log.size());
        return span.isEndless()
                ? index.tailMap(span.from(), true)
                : index.subMap(span.from(), true, span.isEmpty() ? span.from() : span.to(), false);
    }

    private void indexThrough(int count) {
        for (; indexed < count; indexed++) {
            KeyChange change = log.get(indexed);
            index.computeIfAbsent(KvRowFormat.key(change.after()), key -> new KeyHistory())
                    .add(change);
        }
    }
}
