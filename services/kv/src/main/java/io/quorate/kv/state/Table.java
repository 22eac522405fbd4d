package io.quorate.kv.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.quorate.HeapCost;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.Step;
import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Rows;
import io.quorate.kv.wire.Setting;
import io.quorate.kv.wire.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The keys, with their revisions, history and quotas. Writes go between {@link #begin} and {@link #commit}, where they
 * become one revision, or {@link #rollBack}.
 */
final class Table {
    static final byte[] NOTHING = {};

    /** What a row counts for in the quota beside its bytes. */
    private static final int ROW_OVERHEAD_BYTES = 40;

    /** Kept whatever their size, within the history's quota, so that a watcher can follow large values. */
    private static final int RECENT_REVISIONS = 8;

    /** More than one command can add, so that a backlog shrinks. */
    private static final int MOST_DROPPED = 2 * Limits.ENTRIES;

    private final SortedRows rows = new SortedRows();
    private final History history;
    private final Settings settings;
    private final Leases leases;
    private final Memory memory;
    private long revision;
    private long bytes;
    private long rowHeapBytes;

    /** What the history would grow by, beyond what the rows free, if every key were deleted. */
    private long deletionHeapBytes;

    /** The date that the present step's rows get. */
    private long dateMillis;

    /** The present step's moment, as {@link Change#elapsedMillis} counts time. */
    private long elapsedMillis;

    private final List<Change> pending = new ArrayList<>();
    private long pendingHeapBytes;
    private long bytesAtBegin;
    private long dataBytesAtBegin;
    private boolean borrows;
    private String writer = "";
    private byte[] writerBytes = NOTHING;

    Table(Settings settings, Leases leases, Memory memory, History history) {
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
        // A backup may be restored on hosts whose clocks are behind, and then the dates wait for them. But where the
        // cluster has seen its clocks set back, it is the dates before that were wrong.
        dateMillis = stepDateMillis < step.time().toEpochMilli()
                ? stepDateMillis
                : Math.max(stepDateMillis, newestDateMillis());
        elapsedMillis = Math.max(elapsedMillis(step) + dateMillis - stepDateMillis, newestElapsedMillis());
    }

    /**
     * The heap that cannot be freed without losing data: the rows and, with retention, the changes that it keeps. Each
     * row then also pays for its own deletion, so a deletion never makes this grow, and is never refused for memory.
     */
    long dataBytes() {
        return settings.get(Setting.RETENTION_MILLIS) == 0
                ? rowHeapBytes
                : rowHeapBytes + deletionHeapBytes + pendingHeapBytes + retainedHeapBytes();
    }

    private long retainedHeapBytes() {
        long retentionMillis = settings.get(Setting.RETENTION_MILLIS);
        return retentionMillis == 0 ? 0 : history.heapBytesAfter(elapsedMillis - retentionMillis);
    }

    History history() {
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

    long count(Span span) {
        return rows.count(span);
    }

    Walk walk(Span span, boolean descending) {
        return rows.walk(span, descending);
    }

    /** A walk that may also give rows of deletions, which stand for keys that did not exist then. */
    Walk walkAt(long then, Span span, boolean descending) {
        requireReadable(then);
        Walk current = walk(span, descending);
        return then == revision ? current : new PastWalk(current, history.trails(span), then, descending);
    }

    /** Goes on from a later revision, with the same keys. */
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

    /** Lets these writes pass one quota by what is free of the other, as deletions always may. */
    void mayBorrow() {
        borrows = true;
    }

    /** A rewind's put, or its deletion if that is in the lease's place. */
    void bringBack(byte[] key, byte[] value, long lease, long origin) {
        byte[] row = Rows.withOrigin(Rows.of(key, value, lease, revision + 1, dateMillis, writerBytes), origin);
        note(replace(key, Rows.isDeletion(row) ? null : row), row);
    }

    void requireFewChanges(long more) {
        if (pending.size() + more > Limits.ENTRIES) {
            throw new RefusedException("A transaction may make at most " + Limits.ENTRIES + " changes.");
        }
    }

    /**
     * When more history can be dropped, as {@link Change#elapsedMillis} counts time, if it is past its quota. Writes are
     * refused then, so none will see to it.
     */
    OptionalLong overdueMillis() {
        return history.bytes() > settings.get(Setting.HISTORY_QUOTA_BYTES)
                ? OptionalLong.of(history.get(0).elapsedMillis() + settings.get(Setting.RETENTION_MILLIS))
                : OptionalLong.empty();
    }

    void put(byte[] key, byte[] value, long lease) {
        byte[] row = Rows.of(key, value, lease, revision + 1, dateMillis, writerBytes);
        note(replace(key, row), row);
    }

    /** Says whether the key was there. */
    boolean delete(byte[] key) {
        byte[] old = replace(key, null);
        if (old != null) {
            note(old, Rows.of(key, NOTHING, Rows.DELETED, revision + 1, dateMillis, writerBytes));
        }
        return old != null;
    }

    /** Gives the number of changes, which are now the last in the history. */
    int commit() {
        int count = pending.size();
        if (count == 0) {
            return 0;
        }
        requireQuotas();
        if (!memory.admits(dataBytesAtBegin, dataBytes())) {
            throw memory.full(
                    settings.get(Setting.RETENTION_MILLIS) == 0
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
            replace(Rows.key(pending.get(i).after()), pending.get(i).before());
        }
        pending.clear();
        pendingHeapBytes = 0;
    }

    /** Drops the history that nothing keeps, or as much of it as one command may. */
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

    /** For a restore: a row of the oldest revision. */
    void load(byte[] row) {
        replace(Rows.key(row), row);
    }

    /** For a restore: a change since. Says whether it can follow the changes so far. */
    boolean replay(byte[] row, long madeMillis) {
        boolean follows = Rows.revision(row) == revision + 1
                ? madeMillis >= newestElapsedMillis()
                : Rows.revision(row) == revision && history.size() > 0 && continuesRevision(row, madeMillis);
        byte[] before = replace(Rows.key(row), Rows.isDeletion(row) ? null : row);
        history.add(new Change(before, row, madeMillis));
        revision = Rows.revision(row);
        return follows && (before != null || !Rows.isDeletion(row));
    }

    private boolean continuesRevision(byte[] row, long madeMillis) {
        byte[] last = history.get(history.size() - 1).after();
        return Rows.revision(last) == revision
                && Rows.timeMillis(row) == Rows.timeMillis(last)
                && madeMillis == newestElapsedMillis()
                && Rows.writer(row).equals(Rows.writer(last))
                && (history.size() < Limits.ENTRIES
                        || history.get(history.size() - Limits.ENTRIES).revision() < revision);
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
        Change change = new Change(before, after, elapsedMillis);
        // Added first, so that it is rolled back too.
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
        if (Rows.lease(row) != Rows.NO_LEASE) {
            // Its place in the lease, and then its deletion, which cannot be refused and so is paid for now.
            cost += Change.OVERHEAD_BYTES + 2L * Rows.keyLength(row);
            heap += Leases.keyHeapBytes(Rows.keyLength(row));
            leases.track(row, current);
        }
        long deletion = Change.deletionHeapBytes(Rows.keyLength(row)) + HeapCost.ofArray(row.length) - heap;
        int sign = current ? 1 : -1;
        bytes += sign * cost;
        rowHeapBytes += sign * heap;
        deletionHeapBytes += sign * Math.max(0, deletion);
    }

    /** The keys and the history together never grow past the sum of their quotas. */
    private void requireQuotas() {
        long quota = settings.get(Setting.QUOTA_BYTES);
        if (bytes > quota && bytes > bytesAtBegin && !borrows) {
            throw new RefusedException("The store would have " + bytes + " bytes, and its quota is " + quota
                    + ". Delete some keys, or have the administrator raise the quota.");
        }
        if (settings.get(Setting.RETENTION_MILLIS) == 0) {
            return;
        }
        long needed = pending.stream().mapToLong(Change::bytes).sum();
        long historyQuota = settings.get(Setting.HISTORY_QUOTA_BYTES);
        long allowed = historyQuota;
        if (borrows || pending.stream().allMatch(change -> Rows.isDeletion(change.after()))) {
            if (bytes + needed <= bytesAtBegin) {
                return;
            }
            allowed += bytes > bytesAtBegin ? quota - bytes : Math.max(0, quota - bytes);
        }
        // A write that is refused changes nothing, so this only works out what trimming will be able to drop.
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

    private boolean isRetained(Change change) {
        return elapsedMillis - change.elapsedMillis() < settings.get(Setting.RETENTION_MILLIS);
    }

    private boolean mayDropOldest() {
        Change oldest = history.get(0);
        if (history.bytes() > settings.get(Setting.HISTORY_QUOTA_BYTES)) {
            return !isRetained(oldest);
        }
        return history.bytes() > settings.get(Setting.RECENT_BYTES)
                && revision - oldest.revision() >= RECENT_REVISIONS
                && !isRetained(oldest)
                && !leases.holdsAny(history.oldestRevision(), oldest.revision());
    }
}
