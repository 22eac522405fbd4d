package io.quorate.kv.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.quorate.RefusedException;
import io.quorate.ServiceException;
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

    /** A row's array header, its padding and its place in a leaf. */
    private static final int ROW_OVERHEAD_BYTES = 40;

    /** Kept whatever their size, within the history's quota, so that a watcher can follow large values. */
    private static final int RECENT_REVISIONS = 8;

    /** More than one command can add, so that a backlog shrinks. */
    private static final int MOST_DROPPED = 2 * Limits.ENTRIES;

    private final SortedRows rows = new SortedRows();
    private final History history;
    private final Settings settings;
    private final Leases leases;
    private long revision;
    private long bytes;

    private final List<Change> pending = new ArrayList<>();
    private long bytesAtBegin;
    private boolean borrows;
    private long timeMillis;
    private String writer = "";
    private byte[] writerBytes = NOTHING;

    Table(Settings settings, Leases leases, History history) {
        this.settings = settings;
        this.leases = leases;
        this.history = history;
        this.revision = history.oldestRevision();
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

    void requireReadable(long then) {
        if (then > revision) {
            throw new ServiceException("There is no revision " + then + " yet; the newest is " + revision + ".");
        }
        history.requireKept(then);
    }

    void begin(String identity, long nowMillis) {
        if (!identity.equals(writer)) {
            writer = identity;
            writerBytes = identity.getBytes(ISO_8859_1);
        }
        // A backup may be restored on hosts whose clocks are behind, and the history is searched by time.
        timeMillis = Math.max(nowMillis, newestMillis());
        bytesAtBegin = bytes;
        borrows = false;
    }

    /** Lets these writes pass one quota by what is free of the other, as deletions always may. */
    void mayBorrow() {
        borrows = true;
    }

    /** A rewind's put, or its deletion if that is in the lease's place. */
    void bringBack(byte[] key, byte[] value, long lease, long origin) {
        byte[] row = Rows.withOrigin(Rows.of(key, value, lease, revision + 1, timeMillis, writerBytes), origin);
        note(new Change(replace(key, Rows.isDeletion(row) ? null : row), row));
    }

    void requireFewChanges(long more) {
        if (pending.size() + more > Limits.ENTRIES) {
            throw new RefusedException("A transaction may make at most " + Limits.ENTRIES + " changes.");
        }
    }

    /** When more history can be dropped, if it is past its quota. Writes are refused then, so none will see to it. */
    OptionalLong overdueMillis() {
        return history.bytes() > settings.get(Setting.HISTORY_QUOTA_BYTES)
                ? OptionalLong.of(history.get(0).timeMillis() + settings.get(Setting.RETENTION_MILLIS))
                : OptionalLong.empty();
    }

    void put(byte[] key, byte[] value, long lease) {
        byte[] row = Rows.of(key, value, lease, revision + 1, timeMillis, writerBytes);
        note(new Change(replace(key, row), row));
    }

    /** Says whether the key was there. */
    boolean delete(byte[] key) {
        byte[] old = replace(key, null);
        if (old != null) {
            note(new Change(old, Rows.of(key, NOTHING, Rows.DELETED, revision + 1, timeMillis, writerBytes)));
        }
        return old != null;
    }

    /** Gives the number of changes, which are now the last in the history. */
    int commit() {
        int count = pending.size();
        if (count == 0) {
            return 0;
        }
        requireRoom();
        for (int i = 0; i < count; i++) {
            history.add(pending.get(i));
        }
        pending.clear();
        revision++;
        return count;
    }

    void rollBack() {
        for (int i = pending.size() - 1; i >= 0; i--) {
            replace(Rows.key(pending.get(i).after()), pending.get(i).before());
        }
        pending.clear();
    }

    /** Drops the history that nothing keeps, or as much of it as one command may. */
    void trim() {
        int dropped = 0;
        while (dropped < MOST_DROPPED && history.size() > 0 && mayDropOldest()) {
            dropped += history.dropOldest();
        }
    }

    /** For a restore: a row of the oldest revision. */
    void load(byte[] row) {
        replace(Rows.key(row), row);
    }

    /** For a restore: a change since. Says whether it can follow the changes so far. */
    boolean replay(byte[] row) {
        boolean follows = Rows.revision(row) == revision + 1
                ? Rows.timeMillis(row) >= newestMillis()
                : Rows.revision(row) == revision && history.size() > 0 && continuesRevision(row);
        byte[] before = replace(Rows.key(row), Rows.isDeletion(row) ? null : row);
        history.add(new Change(before, row));
        revision = Rows.revision(row);
        return follows && (before != null || !Rows.isDeletion(row));
    }

    private boolean continuesRevision(byte[] row) {
        byte[] last = history.get(history.size() - 1).after();
        return Rows.timeMillis(row) == Rows.timeMillis(last)
                && Rows.writer(row).equals(Rows.writer(last))
                && (history.size() < Limits.ENTRIES
                        || history.get(history.size() - Limits.ENTRIES).revision() < revision);
    }

    private long newestMillis() {
        return history.size() == 0
                ? history.oldestMillis()
                : history.get(history.size() - 1).timeMillis();
    }

    private void note(Change change) {
        // Added first, so that it is rolled back too.
        pending.add(change);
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
        if (Rows.lease(row) != Rows.NO_LEASE) {
            // Its place in the lease, and then its deletion, which cannot be refused and so is paid for now.
            cost += Change.OVERHEAD_BYTES + 2L * Rows.keyLength(row);
            leases.track(row, current);
        }
        bytes += current ? cost : -cost;
    }

    /** The keys and the history together never grow past the sum of their quotas. */
    private void requireRoom() {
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
        return timeMillis - change.timeMillis() < settings.get(Setting.RETENTION_MILLIS);
    }

    private boolean mayDropOldest() {
        Change oldest = history.get(0);
        if (history.bytes() > settings.get(Setting.HISTORY_QUOTA_BYTES)) {
            return !isRetained(oldest);
        }
        return history.bytes() > settings.get(Setting.RECENT_BYTES)
                && revision - history.oldestRevision() > RECENT_REVISIONS
                && !isRetained(oldest)
                && !leases.holds(history.oldestRevision());
    }
}
