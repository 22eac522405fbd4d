package io.quorate.kv.state;

import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Page;
import io.quorate.kv.wire.Request;
import io.quorate.kv.wire.Rows;
import io.quorate.kv.wire.Sink;
import io.quorate.kv.wire.Span;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The writes that take several requests. Each step is bounded, and is one revision. */
final class Sweeps {
    private Sweeps() {}

    static byte[] clear(Table table, Span span) {
        int count = 0;
        byte[] last = null;
        for (long bytes = 0; count < Limits.STEP_KEYS && bytes < Limits.STEP_BYTES; count++) {
            byte[] row = table.walk(span, false).next();
            if (row == null) {
                return new Page(count, List.of(), null).encode();
            }
            last = Rows.key(row);
            table.delete(last);
            bytes += last.length;
        }
        return new Page(count, List.of(), last).encode();
    }

    /** A rewind is made of new writes, so watchers see it, and it can be rewound in its turn. */
    static byte[] rewind(Table table, Leases leases, Request.Rewind rewind) {
        table.requireReadable(rewind.revision());
        int looked = 0;
        int restored = 0;
        int left = 0;
        long bytes = 0;
        byte[] last = null;
        for (Map.Entry<byte[], Trail> changed :
                table.history().trails(rewind.span()).entrySet()) {
            Trail trail = changed.getValue();
            boolean everyone = rewind.identity().isEmpty();
            if (everyone || trail.lastWriter().equals(rewind.identity())) {
                byte[] row = trail.rowAt(
                        everyone ? rewind.revision() : Math.max(rewind.revision(), trail.beforeLastWriter()));
                restored += restore(table, leases, changed.getKey(), row) ? 1 : 0;
                bytes += changed.getKey().length + (row == null ? 0 : row.length);
            } else if (trail.hadEarlierWriter(rewind.identity(), rewind.revision())) {
                byte[] row = trail.rowAt(rewind.revision());
                left += isSame(trail.last().after(), row) ? 0 : 1;
                bytes += row == null ? 0 : row.length;
            }
            if (++looked == Limits.STEP_KEYS || bytes >= Limits.STEP_BYTES) {
                last = changed.getKey();
                break;
            }
        }
        return new Sink()
                .putByte(Request.DONE)
                .putInt(restored)
                .putInt(left)
                .putString(last == null ? Table.NOTHING : last)
                .toBytes();
    }

    private static boolean isSame(byte[] now, byte @Nullable [] then) {
        return then == null
                ? Rows.isDeletion(now)
                : Rows.lease(now) == Rows.lease(then) && Rows.hasValue(now, then, Rows.valueOffset(then));
    }

    /** Says whether that was a change. */
    private static boolean restore(Table table, Leases leases, byte[] key, byte @Nullable [] row) {
        if (row == null || Rows.isDeletion(row)) {
            return table.delete(key);
        }
        long leaseId = Rows.lease(row);
        if (leaseId != Rows.NO_LEASE) {
            Leases.Lease lease = leases.get(leaseId);
            // It would have gone with its lease, and without one it would stay for ever: a lock that nobody holds.
            if (lease == null
                    || (lease.keys().size() >= Limits.LEASE_KEYS
                            && !lease.keys().contains(key))) {
                return table.delete(key);
            }
        }
        byte[] current = table.get(key);
        if (current != null && isSame(current, row)) {
            return false;
        }
        table.put(key, Rows.value(row), leaseId);
        return true;
    }
}
