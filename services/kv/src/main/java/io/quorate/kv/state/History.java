package io.quorate.kv.state;

import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Rows;
import io.quorate.kv.wire.Span;
import java.util.Arrays;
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
    private int indexed;
    private long oldestRevision;
    private long oldestMillis;
    private long bytes;

    History(long oldestRevision, long oldestMillis) {
        this.oldestRevision = oldestRevision;
        this.oldestMillis = oldestMillis;
    }

    /** The oldest revision that can be read. Its own changes are gone. */
    long oldestRevision() {
        return oldestRevision;
    }

    /** When that revision was made. */
    long oldestMillis() {
        return oldestMillis;
    }

    long bytes() {
        return bytes;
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
        indexThrough(log.size() - MOST_UNINDEXED);
    }

    /** Drops the changes of one revision, and gives their number. */
    int dropOldest() {
        oldestRevision = log.get(0).revision();
        oldestMillis = log.get(0).timeMillis();
        int count = 0;
        for (; log.size() > 0 && log.get(0).revision() == oldestRevision; count++) {
            Change change = log.removeFirst();
            bytes -= change.bytes();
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
    }

    long revisionAt(long timeMillis) {
        if (oldestRevision > 0 && timeMillis < oldestMillis) {
            throw new Gone(oldestRevision);
        }
        int later = log.firstWhere(change -> change.timeMillis() > timeMillis);
        return later == 0 ? oldestRevision : log.get(later - 1).revision();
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
