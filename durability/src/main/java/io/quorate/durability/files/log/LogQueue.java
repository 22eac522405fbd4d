package io.quorate.durability.files.log;

import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.LogRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Passes records from the ordering thread to the log's thread. It gives all records that refer to one batch the same
 * slot, so a batch that is proposed, locked and decided is written only once.
 */
final class LogQueue {
    /**
     * The most undecided batches whose slots are remembered. More are rare, and a forgotten batch is merely written
     * again.
     */
    private static final int MOST_UNDECIDED = 64;

    /** Where a batch is stored. The records that name one batch share a slot. */
    static final class Slot {
        static final long UNWRITTEN = -1;

        final long instance;

        /** The batch's position in the log. Once the slot is queued, only the log's thread uses it. */
        long position = UNWRITTEN;

        Slot(long instance) {
            this.instance = instance;
        }
    }

    /** A record, with the slot of its batch if it has one. */
    record Entry(LogRecord record, @Nullable Slot slot) {}

    /**
     * The records that were queued since the last group was taken.
     *
     * @param ticket the ticket of the last record queued so far
     * @param sync whether a sync was requested since the last group
     */
    record Group(List<Entry> entries, long ticket, boolean sync) {}

    private final Map<Digest, Slot> undecided = new LinkedHashMap<>();
    private final AtomicLong backlogBytes = new AtomicLong();
    private List<Entry> entries = new ArrayList<>();
    private long ticket;
    private boolean sync;

    /** Records the position of a batch that was stored before this start. */
    synchronized void remember(Batch batch, long position) {
        Slot slot = new Slot(batch.instance());
        slot.position = position;
        undecided.put(batch.digest(), slot);
    }

    synchronized long add(LogRecord record) {
        Slot slot = null;
        if (record instanceof LogRecord.Proposed proposed) {
            slot = slot(proposed.batch());
        } else if (record instanceof LogRecord.Locked locked) {
            slot = slot(locked.lock().batch());
        } else if (record instanceof LogRecord.Decided decided) {
            slot = slot(decided.decision().batch());
            forgetThrough(slot.instance);
        } else if (record instanceof LogRecord.Skipped skipped) {
            forgetThrough(skipped.decision().instance());
        }
        entries.add(new Entry(record, slot));
        return ++ticket;
    }

    private Slot slot(Batch batch) {
        Slot slot = undecided.get(batch.digest());
        if (slot == null) {
            if (undecided.size() == MOST_UNDECIDED) {
                undecided.remove(undecided.keySet().iterator().next());
            }
            slot = new Slot(batch.instance());
            undecided.put(batch.digest(), slot);
            backlogBytes.addAndGet(batch.size());
        }
        return slot;
    }

    private void forgetThrough(long instance) {
        undecided.values().removeIf(slot -> slot.instance <= instance);
    }

    synchronized void askSync() {
        sync = true;
    }

    synchronized Group take() {
        Group group = new Group(entries, ticket, sync);
        entries = new ArrayList<>();
        sync = false;
        return group;
    }

    void onWritten(long batchBytes) {
        backlogBytes.addAndGet(-batchBytes);
    }

    long backlogBytes() {
        return backlogBytes.get();
    }
}
