package io.quorate.kv.state;

import io.quorate.kv.wire.Rows;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The kept changes of one key, oldest first. It is never empty. */
final class Trail {
    private final Ring<Change> changes = new Ring<>();

    /** The revision from which every change has had one writer. */
    private long runRevision;

    /** The last revision of each writer before that run. Most keys have none. */
    private @Nullable Map<String, Long> earlierWriters;

    void add(Change change) {
        if (changes.size() == 0) {
            runRevision = change.revision();
        } else if (!lastWriter().equals(Rows.writer(change.after()))) {
            if (earlierWriters == null) {
                earlierWriters = new HashMap<>(2);
            }
            earlierWriters.put(lastWriter(), last().revision());
            runRevision = change.revision();
        }
        changes.add(change);
    }

    /** Says whether any change is left. */
    boolean dropOldest() {
        Change dropped = changes.removeFirst();
        if (earlierWriters != null) {
            earlierWriters.remove(Rows.writer(dropped.after()), dropped.revision());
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

    String lastWriter() {
        return Rows.writer(last().after());
    }

    /** The revision just before the last writer's unbroken run of changes. */
    long beforeLastWriter() {
        return runRevision - 1;
    }

    boolean hadEarlierWriter(String writer, long afterRevision) {
        return earlierWriters != null && earlierWriters.getOrDefault(writer, 0L) > afterRevision;
    }
}
