package io.quorate.execution.state;

import io.quorate.execution.results.UnacknowledgedResults;
import io.quorate.execution.service.ParkedCommand;
import io.quorate.protocol.batch.RequestBundle;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What remains to be done for a batch that has run: replies to send and snapshots to write. These are collected, not
 * done at once, because a batch may run before its decision and they cannot be taken back.
 */
public final class BatchEffects {
    final List<RequestBundle> answered = new ArrayList<>();
    final List<ParkedCommand> answeredLate = new ArrayList<>();
    final Set<String> auditors = new TreeSet<>();
    boolean audit;
    boolean backup;
    boolean checkpoint;
    long snapshotBytes;

    /** The bundles that ran. Their results are not held here but in {@link UnacknowledgedResults}, whose size is bounded. */
    public List<RequestBundle> answered() {
        return answered;
    }

    /** The parked commands that got their answers in this batch. */
    public List<ParkedCommand> answeredLate() {
        return answeredLate;
    }

    /** Whether this identity was granted an audit or a backup in this batch. */
    public boolean hasSnapshotFor(String identity) {
        return auditors.contains(identity);
    }

    public boolean needsBackup() {
        return backup;
    }

    public boolean needsCheckpoint() {
        return checkpoint;
    }

    /** The bytes of state that the batch's audit and backup cover. This is known once the batch is committed. */
    public long snapshotBytes() {
        return snapshotBytes;
    }
}
