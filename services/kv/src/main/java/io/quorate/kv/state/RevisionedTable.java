package io.quorate.kv.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.quorate.HeapCost;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRowFormat;
import io.quorate.kv.wire.KvSetting;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Holds the current rows and their history, and enforces the quotas on both.
 *
 * <p>All writes go between {@link #begin} and either {@link #commit} or {@link #rollBack}. They change the rows at
 * once, so that later operations of a transaction see them. A commit checks the quotas and adds them to the history as
 * one revision. A rollback puts the old rows back, and uses up no revision.
 */
final class RevisionedTable {
    static final byte[] NOTHING = {};

    /** What a row counts against the quota in addition to its own bytes. */
    private static final int ROW_OVERHEAD_BYTES = 40;

    /**
     * This many of the newest revisions are kept even if they exceed the setting for recent bytes, so that a watch can
     * follow large values. The history's quota still applies.
     */
    private static final int RECENT_REVISIONS = 8;

    /**
     * The most changes that one command drops from the history. It is more than one command can add, so a backlog
     * shrinks.
     */
    private static final int MOST_DROPPED = 2 * KvLimits.ENTRIES;

    private final SortedRows rows = new SortedRows();
    private final ChangeHistory history;
    private final KvSettingValues settings;
    private final LeaseTable leases;
    private final KvMemoryBudget memory;
    private long revision;
    private long bytes;
    private long rowHeapBytes;

    /** How much the heap would grow if every key were deleted and the history kept those deletions. */
    private long deletionHeapBytes;

    /** The date for the rows that the current step writes. */
    private long dateMillis;

    /** The time of the current step, on the clock by which history ages. */
    private long elapsedMillis;

    /** The changes since {@link #begin}. */
    private final List<KeyChange> pending = new ArrayList<>();

    private long pendingHeapBytes;
    private long bytesAtBegin;
    private long dataBytesAtBegin;
    private boolean borrows;
    private String writer = "";
    private byte[] writerBytes = NOTHING;

    RevisionedTable(KvSettingValues settings, LeaseTable leases, KvMemoryBudget memory, ChangeHistory history) {
        this.memory = memory;
        this.settings = settings;
        this.leases = leases;
        this.history = history;
        this.revision = history.oldestRevision();
    }

    /**
     * The clock by which history and idempotency keys age. It leaves out the time that the cluster has skipped, so that
     * clocks which jump ahead end no retention.
     */
    static long elapsedMillis(Step step) {
        return step.time().toEpochMilli() - step.timeSkipped().toMillis();
    }

    /** Must be called at the start of each step. */
    void setClocks(Step step) {
        long stepDateMillis = step.date().toEpochMilli();
        // After a restore on hosts whose clocks are behind, the dates stand still until those clocks catch up. But if
        // the cluster has seen its clocks set back, the earlier dates were the wrong ones, and the new date is used as
        // it is.
        dateMillis = stepDateMillis < step.time().toEpochMilli()
                ? stepDateMillis
                : Math.max(stepDateMillis, newestDateMillis());
        elapsedMillis = Math.max(elapsedMillis(step) + dateMillis - stepDateMillis, newestElapsedMillis());
    }

    /**
     * Returns the heap that cannot be freed without losing data: the rows, and the changes that retention keeps. With
     * retention on, each row is charged in advance for recording its deletion. So deleting a key never makes this grow,
     * and a full store can always be emptied.
     */
    long dataBytes() {
        return settings.get(KvSetting.RETENTION_MILLIS) == 0
                ? rowHeapBytes
                : rowHeapBytes + deletionHeapBytes + pendingHeapBytes + retainedHeapBytes();
    }

    private long retainedHeapBytes() {
        long retentionMillis = settings.get(KvSetting.RETENTION_MILLIS);
        return retentionMillis == 0 ? 0 : history.heapBytesAfter(elapsedMillis - retentionMillis);
    }

    ChangeHistory history() {
        return history;
    }

    /** The store's revision, counting the writes since {@link #begin}. */
    long revision() {
        return pending.isEmpty() ? revision : revision + 1;
    }

    long size() {
        return rows.size();
    }

    long bytes() {
        return bytes;
    }

    byte @Nullable [] get(byte[] key) {
        return rows.get(key);
    }

    long count(KeySpan span) {
        return rows.count(span);
    }

    SortedRowIterator walk(KeySpan span, boolean descending) {
        return rows.walk(span, descending);
    }

    /**
     * Iterates over a range as it was at a revision. The caller must skip deletion rows, which stand for keys that did
     * not exist then.
     */
    SortedRowIterator walkAt(long then, KeySpan span, boolean descending) {
        requireReadable(then);
        SortedRowIterator current = walk(span, descending);
        return then == revision ? current : new PastRowIterator(current, history.keyHistories(span), then, descending);
    }

    /** Jumps to a later revision number without changing any key, after a restore from a backup. */
    void skipTo(long later) {
        if (later > revision) {
            history.addSkip(revision, later);
            revision = later;
        }
    }

    void requireReadable(long then) {
        if (then > revision) {
            throw new ServiceException("There is no revision " + then + " yet; the newest is " + revision + ".");
        }
        history.requireKept(then);
    }

    void begin(String identity) {
        if (!identity.equals(writer)) {
            writer = identity;
            writerBytes = identity.getBytes(ISO_8859_1);
        }
        bytesAtBegin = bytes;
        dataBytesAtBegin = dataBytes();
        borrows = false;
    }

    /**
     * Lets the writes since {@link #begin} exceed one quota by what is free in the other, as deletions always may. A
     * rewind needs this in order to repair a store that somebody has filled.
     */
    void allowQuotaBorrowing() {
        borrows = true;
    }

    /**
     * Writes a row for a rewind, or deletes the key if {@code lease} is {@link KvRowFormat#DELETED}.
     *
     * @param origin the revision whose value is restored
     */
    void bringBack(byte[] key, byte[] value, long lease, long origin) {
        byte[] row = KvRowFormat.withOrigin(
                KvRowFormat.of(key, value, lease, revision + 1, dateMillis, writerBytes), origin);
        note(replace(key, KvRowFormat.isDeletion(row) ? null : row), row);
    }

    void requireFewChanges(long more) {
        if (pending.size() + more > KvLimits.ENTRIES) {
            throw new RefusedException("A transaction may make at most " + KvLimits.ENTRIES + " changes.");
        }
    }

    /**
     * If the history is over its quota, returns when its oldest change leaves retention. Writes are refused in that
     * state, so a timer has to do the trimming that a write would do.
     */
    OptionalLong overdueMillis() {
        return history.bytes() > settings.get(KvSetting.HISTORY_QUOTA_BYTES)
                ? OptionalLong.of(history.get(0).elapsedMillis() + settings.get(KvSetting.RETENTION_MILLIS))
                : OptionalLong.empty();
    }

    void put(byte[] key, byte[] value, long lease) {
        byte[] row = KvRowFormat.of(key, value, lease, revision + 1, dateMillis, writerBytes);
        note(replace(key, row), row);
    }

    /** Says whether the key was there. */
    boolean delete(byte[] key) {
        byte[] old = replace(key, null);
        if (old != null) {
            note(old, KvRowFormat.of(key, NOTHING, KvRowFormat.DELETED, revision + 1, dateMillis, writerBytes));
        }
        return old != null;
    }

    /**
     * Makes the pending changes a revision, and returns their number. If they exceed a quota or the memory budget it
     * throws, and the caller must roll back.
     */
    int commit() {
        int count = pending.size();
        if (count == 0) {
            return 0;
        }
        requireQuotas();
        if (!memory.admits(dataBytesAtBegin, dataBytes())) {
            throw memory.full(
                    settings.get(KvSetting.RETENTION_MILLIS) == 0
                            ? "Delete some keys"
                            : "Delete some keys and let the retention period pass or have it shortened");
        }
        for (int i = 0; i < count; i++) {
            history.add(pending.get(i));
        }
        pending.clear();
        pendingHeapBytes = 0;
        revision++;
        return count;
    }

    void rollBack() {
        for (int i = pending.size() - 1; i >= 0; i--) {
            replace(KvRowFormat.key(pending.get(i).after()), pending.get(i).before());
        }
        pending.clear();
        pendingHeapBytes = 0;
    }

    /**
     * Drops old changes that neither retention, a snapshot nor the setting for recent bytes keeps, up to a limit for
     * one command.
     */
    void trim() {
        int dropped = 0;
        while (dropped < MOST_DROPPED && history.size() > 0 && mayDropOldest()) {
            dropped += history.dropOldest();
        }
    }

    /** Drops the history that memory has no room for and retention does not keep, even if an open snapshot needs it. */
    void trimToMemory() {
        int dropped = 0;
        while (dropped < MOST_DROPPED && memory.isExcess(history.heapBytes() - retainedHeapBytes(), dataBytes())) {
            dropped += history.dropOldest();
        }
    }

    /** Adds a row of the oldest revision while a snapshot is restored. */
    void load(byte[] row) {
        replace(KvRowFormat.key(row), row);
    }

    /**
     * Applies a later change while a snapshot is restored. Returns false if it cannot follow the earlier ones, which
     * means that the snapshot is damaged.
     */
    boolean replay(byte[] row, long madeMillis) {
        boolean follows = KvRowFormat.revision(row) == revision + 1
                ? madeMillis >= newestElapsedMillis()
                : KvRowFormat.revision(row) == revision && history.size() > 0 && continuesRevision(row, madeMillis);
        byte[] before = replace(KvRowFormat.key(row), KvRowFormat.isDeletion(row) ? null : row);
        history.add(new KeyChange(before, row, madeMillis));
        revision = KvRowFormat.revision(row);
        return follows && (before != null || !KvRowFormat.isDeletion(row));
    }

    private boolean continuesRevision(byte[] row, long madeMillis) {
        byte[] last = history.get(history.size() - 1).after();
        return KvRowFormat.revision(last) == revision
                && KvRowFormat.timeMillis(row) == KvRowFormat.timeMillis(last)
                && madeMillis == newestElapsedMillis()
                && KvRowFormat.writer(row).equals(KvRowFormat.writer(last))
                && (history.size() < KvLimits.ENTRIES
                        || history.get(history.size() - KvLimits.ENTRIES).revision() < revision);
    }

    private long newestDateMillis() {
        return history.size() == 0
                ? history.oldestMillis()
                : history.get(history.size() - 1).dateMillis();
    }

    private long newestElapsedMillis() {
        return history.size() == 0
                ? Long.MIN_VALUE
                : history.get(history.size() - 1).elapsedMillis();
    }

    private void note(byte @Nullable [] before, byte[] after) {
        KeyChange change = new KeyChange(before, after, elapsedMillis);
        // The row has already been replaced, so record the change before the check below can throw.
        pending.add(change);
        pendingHeapBytes += change.heapBytes();
        requireFewChanges(0);
    }

    private byte @Nullable [] replace(byte[] key, byte @Nullable [] row) {
        byte[] old = row == null ? rows.remove(key) : rows.put(key, row);
        if (old != null) {
            account(old, false);
        }
        if (row != null) {
            account(row, true);
        }
        return old;
    }

    private void account(byte[] row, boolean current) {
        long cost = (long) ROW_OVERHEAD_BYTES + row.length;
        long heap = SortedRows.heapBytes(row);
        if (KvRowFormat.lease(row) != KvRowFormat.NO_LEASE) {
            // The end of a lease deletes its keys and cannot be refused, so that deletion is charged now.
            cost += KeyChange.OVERHEAD_BYTES + 2L * KvRowFormat.keyLength(row);
            heap += LeaseTable.keyHeapBytes(KvRowFormat.keyLength(row));
            leases.track(row, current);
        }
        long deletion = KeyChange.deletionHeapBytes(KvRowFormat.keyLength(row)) + HeapCost.ofArray(row.length) - heap;
        int sign = current ? 1 : -1;
        bytes += sign * cost;
        rowHeapBytes += sign * heap;
        deletionHeapBytes += sign * Math.max(0, deletion);
    }

    /**
     * Refuses the pending changes if they would exceed the keys' quota or the history's. Deletions and rewinds may use
     * what is free in the other quota, but the total never grows past the sum of the two.
     */
    private void requireQuotas() {
        long quota = settings.get(KvSetting.QUOTA_BYTES);
        if (bytes > quota && bytes > bytesAtBegin && !borrows) {
            throw new RefusedException("The store would have " + bytes + " bytes, and its quota is " + quota
                    + ". Delete some keys, or have the administrator raise the quota.");
        }
        if (settings.get(KvSetting.RETENTION_MILLIS) == 0) {
            return;
        }
        long needed = pending.stream().mapToLong(KeyChange::bytes).sum();
        long historyQuota = settings.get(KvSetting.HISTORY_QUOTA_BYTES);
        long allowed = historyQuota;
        if (borrows || pending.stream().allMatch(change -> KvRowFormat.isDeletion(change.after()))) {
            if (bytes + needed <= bytesAtBegin) {
                return;
            }
            allowed += bytes > bytesAtBegin ? quota - bytes : Math.max(0, quota - bytes);
        }
        // Only work out what trimming will drop after the commit. Dropping it now would let a refused write change the
        // state.
        long kept = history.bytes() + needed;
        for (int place = 0;
                kept > historyQuota
                        && place < Math.min(history.size(), MOST_DROPPED)
                        && !isRetained(history.get(place));
                place++) {
            kept -= history.get(place).bytes();
        }
        if (kept > allowed) {
            throw new RefusedException(
                    "The history's quota of " + historyQuota + " bytes is full, and nothing in it may be"
                            + " dropped yet. Wait for the retention period to pass, or have the administrator raise that quota.");
        }
    }

    private boolean isRetained(KeyChange change) {
        return elapsedMillis - change.elapsedMillis() < settings.get(KvSetting.RETENTION_MILLIS);
    }

    private boolean mayDropOldest() {
        KeyChange oldest = history.get(0);
        if (history.bytes() > settings.get(KvSetting.HISTORY_QUOTA_BYTES)) {
            return !isRetained(oldest);
        }
        return history.bytes() > settings.get(KvSetting.RECENT_BYTES)
                && revision - oldest.revision() >= RECENT_REVISIONS
                && !isRetained(oldest)
                && !leases.holdsAny(history.oldestRevision(), oldest.revision());
    }
}
