package io.quorate.kv.state;

import static java.util.Objects.requireNonNull;

import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.Limits;
import io.quorate.kv.wire.Page;
import io.quorate.kv.wire.Request;
import io.quorate.kv.wire.Rows;
import io.quorate.kv.wire.Span;
import java.util.ArrayList;
import java.util.List;

/** The reads that take several requests, each of bounded work and with a bounded reply. */
final class Pages {
    private Pages() {}

    static byte[] scan(Table table, Request.Scan scan) {
        long revision = scan.revision() == Request.NOW ? table.revision() : scan.revision();
        if (scan.maxBytes() == 0 && revision == table.revision()) {
            return new Page(Math.toIntExact(table.count(scan.span())), List.of(), null).encode();
        }
        Walk walk = table.walkAt(revision, scan.span(), scan.descending());
        Filling page = new Filling(scan.maxBytes(), true);
        int count = 0;
        byte[] last = null;
        for (int looked = 0; ; looked++) {
            byte[] row = walk.next();
            if (row == null) {
                return new Page(count, page.rows, null).encode();
            }
            boolean exists = !Rows.isDeletion(row);
            if (looked == Limits.ENTRIES
                    || count == scan.maxEntries()
                    || page.isFull()
                    || (exists && scan.maxBytes() > 0 && !page.add(row))) {
                return new Page(count, page.rows, Rows.key(requireNonNull(last))).encode();
            }
            count += exists ? 1 : 0;
            last = row;
        }
    }

    static byte[] versions(Table table, Request.Versions request) {
        Filling page = new Filling(request.maxBytes(), true);
        Trail trail = table.history().trails(Span.ofKey(request.key())).get(request.key());
        if (trail == null) {
            byte[] row = table.get(request.key());
            if (row != null && Rows.revision(row) <= request.revision() && !isSkipped(row, request)) {
                page.add(row);
            }
        } else {
            int count = trail.countThrough(request.revision());
            // What was to be skipped may have been dropped since.
            int ofThatRevision = count - trail.countThrough(request.revision() - 1);
            for (count -= Math.min(request.skipped(), ofThatRevision); count >= 0; count--) {
                byte[] row = trail.version(count);
                if (row == null
                        || Rows.revision(row) > request.revision()
                        || (count == 0 && isSkipped(row, request))
                        || !page.add(row)) {
                    break;
                }
            }
        }
        return Page.writeRows(page.rows, KvEncoding.newWriter().putByte(Request.DONE))
                .toBytes();
    }

    private static boolean isSkipped(byte[] row, Request.Versions request) {
        return request.skipped() > 0 && Rows.revision(row) == request.revision();
    }

    /** Rows that must stay within a size. */
    static final class Filling {
        final List<byte[]> rows = new ArrayList<>();
        private final int maxBytes;
        private final boolean takesAnyFirst;
        private long bytes;

        /** Unless the first row is taken whatever its size, a large one stops a reader for good. */
        Filling(int maxBytes, boolean takesAnyFirst) {
            this.maxBytes = maxBytes;
            this.takesAnyFirst = takesAnyFirst;
        }

        boolean add(byte[] row) {
            long grown = bytes + Integer.BYTES + row.length;
            if (grown > maxBytes && !(takesAnyFirst && rows.isEmpty())) {
                return false;
            }
            bytes = grown;
            return rows.add(row);
        }

        boolean isFull() {
            return bytes > maxBytes;
        }
    }
}
