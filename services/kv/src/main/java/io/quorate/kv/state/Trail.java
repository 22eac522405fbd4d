package io.quorate.kv.state;

import io.quorate.kv.wire.Rows;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The kept changes of one key, oldest first. It is never empty. */
final class Trail {
    private final Ring<Change> changes = new Ring<>();

    /** The revisions at which the writer changed. Most keys have none. */
    private @Nullable Ring<Long> turns;

    /** The last revision of each writer before the last turn. */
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

    /** Says whether any change is left. */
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

    /** The key's row at a revision that the history covers. If it had none, a row that records a deletion, or null. */
    byte @Nullable [] rowAt(long revision) {
        return version(countThrough(revision));
    }

    int countThrough(long revision) {
        return changes.firstWhere(change -> change.revision() > revision);
    }

    /** The row after so many of the kept changes. */
    byte @Nullable [] version(int count) {
        return count == 0 ? changes.get(0).before() : changes.get(count - 1).after();
    }

    private String lastWriter() {
        return Rows.writer(last().after());
    }

    /** The revision just before the unbroken run of one writer's changes that a kept change is in. */
    long beforeRunOf(long revision) {
        int earlierTurns = turns == null ? 0 : turns.firstWhere(turn -> turn > revision);
        return (turns == null || earlierTurns == 0 ? changes.get(0).revision() : turns.get(earlierTurns - 1)) - 1;
    }

    boolean hadEarlierWriter(String writer, long afterRevision) {
        return earlierWriters != null && earlierWriters.getOrDefault(writer, 0L) > afterRevision;
    }
}
