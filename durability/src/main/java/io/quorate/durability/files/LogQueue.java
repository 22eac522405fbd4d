package io.quorate.durability.files;

import io.quorate.chain.Batch;
import io.quorate.crypto.Digest;
import io.quorate.storage.LogRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The records on their way from the ordering thread to the log's. */
final class LogQueue {
    /** More undecided batches than this are rare, and forgetting one only has it stored again. */
    private static final int MOST_UNDECIDED = 64;

    /** Where a batch is stored. The records that name one batch share a slot. */
    static final class Slot {
        static final long UNWRITTEN = -1;

        final long instance;

        /** Only the log's thread uses it, once the slot is queued. */
        long position = UNWRITTEN;

        Slot(long instance) {
            this.instance = instance;
        }
    }

    /** A record, with the slot of its batch if it has one. */
    record Entry(LogRecord record, @Nullable Slot slot) {}

    /**
     * All that was queued.
     *
     * @param ticket of the last record ever queued
     * @param sync whether a sync was asked for meanwhile
     */
    record Group(List<Entry> entries, long ticket, boolean sync) {}

    private final Map<Digest, Slot> undecided = new LinkedHashMap<>();
    private final AtomicLong backlogBytes = new AtomicLong();
    private List<Entry> entries = new ArrayList<>();
    private long ticket;
    private boolean sync;

    /** Notes a batch that an earlier run stored. */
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
