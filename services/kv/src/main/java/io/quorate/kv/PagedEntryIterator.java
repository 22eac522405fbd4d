package io.quorate.kv;

import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.ScanPage;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Iterates over a scan or a key's history, and fetches each page only when the iteration reaches it. */
abstract class PagedEntryIterator implements Iterator<Entry> {
    private Iterator<Entry> page = Collections.emptyIterator();
    private boolean over;

    /** Fetches the next page, which may be empty. Returns null after the last page. */
    abstract @Nullable List<Entry> fetch();

    @Override
    public final boolean hasNext() {
        while (!page.hasNext() && !over) {
            List<Entry> entries = fetch();
            over = entries == null;
            page = entries == null ? page : entries.iterator();
        }
        return page.hasNext();
    }

    @Override
    public final Entry next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return page.next();
    }

    static Iterable<Entry> scan(KvRequestSender sender, Range range, long revision, long limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("A scan's limit cannot be negative.");
        }
        return () -> new PagedEntryIterator() {
            private final AdaptivePageSize size = new AdaptivePageSize();
            private KeySpan rest = range.span;
            private long wanted = limit;

            @Override
            @Nullable
            List<Entry> fetch() {
                if (wanted == 0) {
                    return null;
                }
                int maxEntries = (int) Math.min(wanted, KvLimits.ENTRIES);
                ScanPage page = KvRequestSender.decodeReply(
                        size.fetch(
                                sender,
                                bytes -> new KvRequest.Scan(rest, range.descending, revision, maxEntries, bytes)),
                        ScanPage::read);
                byte[] last = page.last();
                wanted = last == null ? 0 : wanted - page.count();
                rest = last == null ? rest : rest.past(last, range.descending);
                return page.rows().stream().map(Entry::new).toList();
            }
        };
    }

    static Iterable<Entry> history(KvRequestSender sender, byte[] key) {
        return () -> new PagedEntryIterator() {
            private final AdaptivePageSize size = new AdaptivePageSize();
            private long revision = Long.MAX_VALUE;
            private int seenOfRevision;

            @Override
            @Nullable
            List<Entry> fetch() {
                List<Entry> versions = KvRequestSender.decodeReply(
                        size.fetch(sender, bytes -> new KvRequest.Versions(key, revision, seenOfRevision, bytes)),
                        Operation::entries);
                for (Entry version : versions) {
                    seenOfRevision = version.revision() == revision ? seenOfRevision + 1 : 1;
                    revision = version.revision();
                }
                return versions.isEmpty() ? null : versions;
            }
        };
    }
}
