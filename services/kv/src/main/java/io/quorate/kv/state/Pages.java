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

/**
 * Answers one request of a scan or of a key's history. Each request does bounded work and has a bounded reply, and the
 * client asks again for the rest.
 */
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
            // Rows that the client has already seen may have been dropped from the history since.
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

    /** Collects the rows of one page, up to a size in bytes. */
    static final class Filling {
        final List<byte[]> rows = new ArrayList<>();
        private final int maxBytes;
        private final boolean takesAnyFirst;
        private long bytes;

        /**
         * @param takesAnyFirst whether the first row is accepted whatever its size. Otherwise a reader could never
         *     get past a row that is larger than a page.
         */
        Filling(int maxBytes, boolean takesAnyFirst) {
            this.maxBytes = maxBytes;
            this.takesAnyFirst = takesAnyFirst;
        }

        /** Adds the row if it fits, and returns whether it did. */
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
