package io.quorate.kv.state;

import io.quorate.kv.wire.Rows;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The kept changes of one key, oldest first. It also tracks where the writer changed, so that a rewind can step over a
 * long run of one identity's writes at once. The history removes it when its last change is dropped.
 */
final class Trail {
    private final Ring<Change> changes = new Ring<>();

    /**
     * The revisions whose writer differs from that of the change before. It is null while the key has had only one
     * writer.
     */
    private @Nullable Ring<Long> turns;

    /** For each identity whose write was followed by another's, the revision of the last such write. */
    private @Nullable Map<String, Long> earlierWriters;

    void add(Change change) {
        if (changes.size() > 0 && !lastWriter().equals(Rows.writer(change.after()))) {
            if (earlierWriters == null || turns == null) {
                earlierWriters = new HashMap<>(2);
                turns = new Ring<>();
            }
            earlierWriters.put(lastWriter(), last().revision());
            turns.add(change.revision());
        }
        changes.add(change);
    }

    /** Drops the oldest change, and returns whether any is left. */
    boolean dropOldest() {
        Change dropped = changes.removeFirst();
        if (earlierWriters != null) {
            earlierWriters.remove(Rows.writer(dropped.after()), dropped.revision());
        }
        if (turns != null && turns.size() > 0 && turns.get(0) <= dropped.revision()) {
            turns.removeFirst();
        }
        return changes.size() > 0;
    }

    Change last() {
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
        return Rows.writer(last().after());
    }

    /**
     * Finds the unbroken run of one writer's changes that includes this revision, and returns the revision just before
     * that run.
     */
    long beforeRunOf(long revision) {
        int earlierTurns = turns == null ? 0 : turns.firstWhere(turn -> turn > revision);
        return (turns == null || earlierTurns == 0 ? changes.get(0).revision() : turns.get(earlierTurns - 1)) - 1;
    }

    boolean hadEarlierWriter(String writer, long afterRevision) {
        return earlierWriters != null && earlierWriters.getOrDefault(writer, 0L) > afterRevision;
    }
}
