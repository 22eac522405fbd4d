package io.quorate.kv.state;

import io.quorate.codec.ByteWriter;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.KvRowFormat;
import io.quorate.kv.wire.ScanPage;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs one bounded step of a rewind, which puts keys back to the values that they had at an earlier revision. It makes
 * ordinary new writes and erases no history. So watchers see a rewind, and a rewind can itself be undone.
 */
final class RewindStep {
    /** The most steps back through one key's history. Running the rewind again goes on from there. */
    private static final int MOST_HOPS = 1024;

    /** How many bytes of a reply may list keys that were left alone. */
    private static final int NAMED_BYTES = 512;

    private static final long NOTHING_TO_UNDO = -1;

    private final RevisionedTable table;
    private final LeaseTable leases;
    private final KvRequest.Rewind rewind;
    private final PagedReads.PageBuilder named = new PagedReads.PageBuilder(NAMED_BYTES, false);
    private int work;
    private long bytes;
    private int restored;
    private int lapsed;
    private int left;

    RewindStep(RevisionedTable table, LeaseTable leases, KvRequest.Rewind rewind) {
        this.table = table;
        this.leases = leases;
        this.rewind = rewind;
    }

    byte[] run() {
        table.requireReadable(rewind.revision());
        table.allowQuotaBorrowing();
        byte[] last = RevisionedTable.NOTHING;
        for (Map.Entry<byte[], KeyHistory> changed :
                table.history().keyHistories(rewind.span()).entrySet()) {
            undo(changed.getKey(), changed.getValue());
            if (++work >= KvLimits.STEP_KEYS || bytes >= KvLimits.STEP_BYTES) {
                last = changed.getKey();
                break;
            }
        }
        if (rewind.dry()) {
            table.rollBack();
        }
        ByteWriter out = KvEncoding.newWriter()
                .putByte(KvRequest.DONE)
                .putInt(restored)
                .putInt(lapsed)
                .putInt(left);
        return ScanPage.writeRows(named.rows, out).putBytes(last).toBytes();
    }

    private void undo(byte[] key, KeyHistory keyHistory) {
        long revision = rewind.identities().isEmpty() ? rewind.revision() : beforeTheirChanges(keyHistory);
        byte[] row = keyHistory.rowAt(Math.max(revision, rewind.revision()));
        bytes += key.length + (row == null ? 0 : row.length);
        if (revision != NOTHING_TO_UNDO) {
            restore(key, row, revision);
        } else if (rewind.identities().stream().anyMatch(name -> keyHistory.hadEarlierWriter(name, rewind.revision()))
                && !isSame(keyHistory.last().after(), row)) {
            left++;
            named.add(key);
        }
    }

    /**
     * Finds the revision whose value the key should get back, or returns {@link #NOTHING_TO_UNDO}. It steps back over
     * the changes that the named identities made. At a change that an earlier rewind made, it goes on from the version
     * which that rewind restored.
     */
    private long beforeTheirChanges(KeyHistory keyHistory) {
        long found = NOTHING_TO_UNDO;
        long revision = Long.MAX_VALUE;
        for (int hops = 0; hops < MOST_HOPS && revision > rewind.revision(); hops++) {
            byte[] row = keyHistory.rowAt(revision);
            if (row == null || KvRowFormat.revision(row) <= rewind.revision()) {
                break;
            }
            if (rewind.identities().contains(KvRowFormat.writer(row))) {
                revision = Math.max(keyHistory.beforeRunOf(KvRowFormat.revision(row)), rewind.revision());
                found = revision;
            } else {
                revision = KvRowFormat.origin(row);
            }
            work += hops > 0 ? 1 : 0;
        }
        return found;
    }

    private void restore(byte[] key, byte @Nullable [] row, long origin) {
        byte[] current = table.get(key);
        boolean exists = row != null && !KvRowFormat.isDeletion(row);
        long lease = row != null && exists ? KvRowFormat.lease(row) : KvRowFormat.DELETED;
        if (exists && lease != KvRowFormat.NO_LEASE && !leases.hasRoom(lease, key)) {
            // Without its lease the key would stay for ever, and might announce a worker that died long ago. So it
            // comes back only if the caller asked for that.
            lease = rewind.restoresLapsed() ? KvRowFormat.NO_LEASE : KvRowFormat.DELETED;
            lapsed += rewind.restoresLapsed() ? 0 : 1;
        }
        byte[] value = row == null || lease == KvRowFormat.DELETED ? RevisionedTable.NOTHING : KvRowFormat.value(row);
        if (current == null
                ? lease != KvRowFormat.DELETED
                : KvRowFormat.lease(current) != lease || !KvRowFormat.hasValue(current, value, 0)) {
            table.bringBack(key, value, lease, origin);
            restored++;
        }
    }

    private static boolean isSame(byte[] now, byte @Nullable [] then) {
        return then == null
                ? KvRowFormat.isDeletion(now)
                : KvRowFormat.lease(now) == KvRowFormat.lease(then)
                        && KvRowFormat.hasValue(now, then, KvRowFormat.valueOffset(then));
    }
}
