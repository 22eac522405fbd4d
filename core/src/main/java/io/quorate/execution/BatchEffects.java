package io.quorate.execution;

import io.quorate.chain.Requests;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What remains to be done for a batch that has run: replies to send and snapshots to write. These are collected, not
 * done at once, because a batch may run before its decision and they cannot be taken back.
 */
final class BatchEffects {
    final List<Requests> answered = new ArrayList<>();
    final List<Parked> answeredLate = new ArrayList<>();
    final Set<String> auditors = new TreeSet<>();
    boolean audit;
    boolean backup;
    boolean checkpoint;
    long snapshotBytes;

    /** The bundles that ran. Their results are not held here but in {@link Replies}, whose size is bounded. */
    List<Requests> answered() {
        return answered;
    }

    /** The parked commands that got their answers in this batch. */
    List<Parked> answeredLate() {
        return answeredLate;
    }

    /** Whether this identity was granted an audit or a backup in this batch. */
    boolean hasSnapshotFor(String identity) {
        return auditors.contains(identity);
    }

    boolean needsBackup() {
        return backup;
    }

    boolean needsCheckpoint() {
        return checkpoint;
    }

    /** The bytes of state that the batch's audit and backup cover. This is known once the batch is committed. */
    long snapshotBytes() {
        return snapshotBytes;
    }
}
