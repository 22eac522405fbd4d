package io.quorate.kv.state;

import static java.util.Objects.requireNonNull;

import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.KvRowFormat;
import io.quorate.kv.wire.ScanPage;
import java.util.ArrayList;
import java.util.List;

/**
 * Answers one request of a scan or of a key's history. Each request does bounded work and has a bounded reply, and the
 * client asks again for the rest.
 */
final class PagedReads {
    private PagedReads() {}

    static byte[] scan(RevisionedTable table, KvRequest.Scan scan) {
        long revision = scan.revision() == KvRequest.NOW ? table.revision() : scan.revision();
        if (scan.maxBytes() == 0 && revision == table.revision()) {
            return new ScanPage(Math.toIntExact(table.count(scan.span())), List.of(), null).encode();
        }
        SortedRowIterator iterator = table.walkAt(revision, scan.span(), scan.descending());
        PageBuilder page = new PageBuilder(scan.maxBytes(), true);
        int count = 0;
        byte[] last = null;
        for (int looked = 0; ; looked++) {
            byte[] row = iterator.next();
            if (row == null) {
                return new ScanPage(count, page.rows, null).encode();
            }
            boolean exists = !KvRowFormat.isDeletion(row);
            if (looked == KvLimits.ENTRIES
                    || count == scan.maxEntries()
                    || page.isFull()
                    || (exists && scan.maxBytes() > 0 && !page.add(row))) {
                return new ScanPage(count, page.rows, KvRowFormat.key(requireNonNull(last))).encode();
            }
            count += exists ? 1 : 0;
            last = row;
        }
    }

    static byte[] versions(RevisionedTable table, KvRequest.Versions request) {
        PageBuilder page = new PageBuilder(request.maxBytes(), true);
        KeyHistory keyHistory =
                table.history().keyHistories(KeySpan.ofKey(request.key())).get(request.key());
        if (keyHistory == null) {
            byte[] row = table.get(request.key());
            if (row != null && KvRowFormat.revision(row) <= request.revision() && !isSkipped(row, request)) {
                page.add(row);
            }
        } else {
            int count = keyHistory.countThrough(request.revision());
            // Rows that the client has already seen may have been dropped from the history since.
            int ofThatRevision = count - keyHistory.countThrough(request.revision() - 1);
            for (count -= Math.min(request.skipped(), ofThatRevision); count >= 0; count--) {
                byte[] row = keyHistory.version(count);
                if (row == null
                        || KvRowFormat.revision(row) > request.revision()
                        || (count == 0 && isSkipped(row, request))
                        || !page.add(row)) {
                    break;
                }
            }
        }
        return ScanPage.writeRows(page.rows, KvEncoding.newWriter().putByte(KvRequest.DONE))
                .toBytes();
    }

    private static boolean isSkipped(byte[] row, KvRequest.Versions request) {
        return request.skipped() > 0 && KvRowFormat.revision(row) == request.revision();
    }

    /** Collects the rows of one page, up to a size in bytes. */
    static final class PageBuilder {
        final List<byte[]> rows = new ArrayList<>();
        private final int maxBytes;
        private final boolean takesAnyFirst;
        private long bytes;

        /**
         * @param takesAnyFirst whether the first row is accepted whatever its size. Otherwise a reader could never
         *     get past a row that is larger than a page.
         */
        PageBuilder(int maxBytes, boolean takesAnyFirst) {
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
