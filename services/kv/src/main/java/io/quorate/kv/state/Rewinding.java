package io.quorate.kv.state;

import io.quorate.codec.Sink;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Page;
import io.quorate.kv.wire.Request;
import io.quorate.kv.wire.Rows;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs one bounded step of a rewind, which puts keys back to the values that they had at an earlier revision. It makes
 * ordinary new writes and erases no history. So watchers see a rewind, and a rewind can itself be undone.
 */
final class Rewinding {
    /** The most steps back through one key's history. Running the rewind again goes on from there. */
    private static final int MOST_HOPS = 1024;

    /** How many bytes of a reply may list keys that were left alone. */
    private static final int NAMED_BYTES = 512;

    private static final long NOTHING_TO_UNDO = -1;

    private final Table table;
    private final Leases leases;
    private final Request.Rewind rewind;
    private final Pages.Filling named = new Pages.Filling(NAMED_BYTES, false);
    private int work;
    private long bytes;
    private int restored;
    private int lapsed;
    private int left;

    Rewinding(Table table, Leases leases, Request.Rewind rewind) {
        this.table = table;
        this.leases = leases;
        this.rewind = rewind;
    }

    byte[] run() {
        table.requireReadable(rewind.revision());
        table.mayBorrow();
        byte[] last = Table.NOTHING;
        for (Map.Entry<byte[], Trail> changed :
                table.history().trails(rewind.span()).entrySet()) {
            undo(changed.getKey(), changed.getValue());
            if (++work >= Limits.STEP_KEYS || bytes >= Limits.STEP_BYTES) {
                last = changed.getKey();
                break;
            }
        }
        if (rewind.dry()) {
            table.rollBack();
        }
        Sink out = KvEncoding.newWriter()
                .putByte(Request.DONE)
                .putInt(restored)
                .putInt(lapsed)
                .putInt(left);
        return Page.writeRows(named.rows, out).putBytes(last).toBytes();
    }

    private void undo(byte[] key, Trail trail) {
        long revision = rewind.identities().isEmpty() ? rewind.revision() : beforeTheirChanges(trail);
        byte[] row = trail.rowAt(Math.max(revision, rewind.revision()));
        bytes += key.length + (row == null ? 0 : row.length);
        if (revision != NOTHING_TO_UNDO) {
            restore(key, row, revision);
        } else if (rewind.identities().stream().anyMatch(name -> trail.hadEarlierWriter(name, rewind.revision()))
                && !isSame(trail.last().after(), row)) {
            left++;
            named.add(key);
        }
    }

    /**
     * Finds the revision whose value the key should get back, or returns {@link #NOTHING_TO_UNDO}. It steps back over
     * the changes that the named identities made. At a change that an earlier rewind made, it goes on from the version
     * which that rewind restored.
     */
    private long beforeTheirChanges(Trail trail) {
        long found = NOTHING_TO_UNDO;
        long revision = Long.MAX_VALUE;
        for (int hops = 0; hops < MOST_HOPS && revision > rewind.revision(); hops++) {
            byte[] row = trail.rowAt(revision);
            if (row == null || Rows.revision(row) <= rewind.revision()) {
                break;
            }
            if (rewind.identities().contains(Rows.writer(row))) {
                revision = Math.max(trail.beforeRunOf(Rows.revision(row)), rewind.revision());
                found = revision;
            } else {
                revision = Rows.origin(row);
            }
            work += hops > 0 ? 1 : 0;
        }
        return found;
    }

    private void restore(byte[] key, byte @Nullable [] row, long origin) {
        byte[] current = table.get(key);
        boolean exists = row != null && !Rows.isDeletion(row);
        long lease = row != null && exists ? Rows.lease(row) : Rows.DELETED;
        if (exists && lease != Rows.NO_LEASE && !leases.hasRoom(lease, key)) {
            // Without its lease the key would stay for ever, and might announce a worker that died long ago. So it
            // comes back only if the caller asked for that.
            lease = rewind.restoresLapsed() ? Rows.NO_LEASE : Rows.DELETED;
            lapsed += rewind.restoresLapsed() ? 0 : 1;
        }
        byte[] value = row == null || lease == Rows.DELETED ? Table.NOTHING : Rows.value(row);
        if (current == null
                ? lease != Rows.DELETED
                : Rows.lease(current) != lease || !Rows.hasValue(current, value, 0)) {
            table.bringBack(key, value, lease, origin);
            restored++;
        }
    }

    private static boolean isSame(byte[] now, byte @Nullable [] then) {
        return then == null
                ? Rows.isDeletion(now)
                : Rows.lease(now) == Rows.lease(then) && Rows.hasValue(now, then, Rows.valueOffset(then));
    }
}
