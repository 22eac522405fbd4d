package io.quorate.kv.state;

import io.quorate.kv.wire.KvRowFormat;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The kept changes of one key, oldest first. It also tracks where the writer changed, so that a rewind can step over a
 * long run of one identity's writes at once. The history removes it when its last change is dropped.
 */
final class KeyHistory {
    private final IndexedQueue<KeyChange> changes = new IndexedQueue<>();

    /**
     * The revisions whose writer differs from that of the change before. It is null while the key has had only one
     * writer.
     */
    private @Nullable IndexedQueue<Long> writerChanges;

    /** For each identity whose write was followed by another's, the revision of the last such write. */
    private @Nullable Map<String, Long> earlierWriters;

    void add(KeyChange change) {
        if (changes.size() > 0 && !lastWriter().equals(KvRowFormat.writer(change.after()))) {
            if (earlierWriters == null || writerChanges == null) {
                earlierWriters = new HashMap<>(2);
                writerChanges = new IndexedQueue<>();
            }
            earlierWriters.put(lastWriter(), last().revision());
            writerChanges.add(change.revision());
        }
        changes.add(change);
    }

    /** Drops the oldest change, and returns whether any is left. */
    boolean dropOldest() {
        KeyChange dropped = changes.removeFirst();
        if (earlierWriters != null) {
            earlierWriters.remove(KvRowFormat.writer(dropped.after()), dropped.revision());
        }
        if (writerChanges != null && writerChanges.size() > 0 && writerChanges.get(0) <= dropped.revision()) {
            writerChanges.removeFirst();
        }
        return changes.size() > 0;
    }

    KeyChange last() {
        return changes.get(changes.size() - 1);
    }

    /**
     * Returns the key's row at a revision that the history covers. If the key was missing then, it returns a deletion
     * row or null.
     */
    byte @Nullable [] rowAt(long revision) {
        return version(countThrough(revision));
    }

    /** Returns how many of the kept changes are of this revision or an earlier one. */
    int countThrough(long revision) {
        return changes.firstWhere(change -> change.revision() > revision);
    }

    /** Returns the key's row as it was after the first {@code count} kept changes. */
    byte @Nullable [] version(int count) {
        return count == 0 ? changes.get(0).before() : changes.get(count - 1).after();
    }

    private String lastWriter() {
        return KvRowFormat.writer(last().after());
    }

    /**
     * Finds the unbroken run of one writer's changes that includes this revision, and returns the revision just before
     * that run.
     */
    long beforeRunOf(long revision) {
        int earlierTurns = writerChanges == null ? 0 : writerChanges.firstWhere(turn -> turn > revision);
        return (writerChanges == null || earlierTurns == 0
                        ? changes.get(0).revision()
                        : writerChanges.get(earlierTurns - 1))
                - 1;
    }

    boolean hadEarlierWriter(String writer, long afterRevision) {
        return earlierWriters != null && earlierWriters.getOrDefault(writer, 0L) > afterRevision;
    }
}
