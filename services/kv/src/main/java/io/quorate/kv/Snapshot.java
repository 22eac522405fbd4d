package io.quorate.kv;

import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.ScanPage;
import io.quorate.kv.wire.StrictUtf8;
import java.util.Iterator;
import java.util.Optional;

/**
 * The store as it was at one revision, however much is written meanwhile. It holds a {@link Lease}, so close it.
 * Thread-safe.
 *
 * <p>Until it is closed, the replicas keep the changes since, as long as the history is within its quota. Past that, a
 * read throws {@link HistoryGoneException}.
 */
public final class Snapshot implements AutoCloseable {

    private final KvRequestSender sender;
    private final Lease hold;
    private final long revision;

    Snapshot(KvRequestSender sender, long wanted) {
        this.sender = sender;
        hold = Lease.grant(sender.client(), new KvRequest.GrantLease(KvLimits.HOLD_MILLIS, true, wanted));
        revision = hold.revision();
    }

    /** The revision that it shows. */
    public long revision() {
        return revision;
    }

    /** The key's entry then, if it had one. */
    public Optional<Entry> entry(byte[] key) {
        Iterator<Entry> found = scan(Range.key(key), 1).iterator();
        return found.hasNext() ? Optional.of(found.next()) : Optional.empty();
    }

    /** The key's entry then, if it had one. */
    public Optional<Entry> entry(String key) {
        return entry(StrictUtf8.bytes(key));
    }

    /** The range's entries then, fetched in pages as the iteration reaches them. */
    public Iterable<Entry> scan(Range range) {
        return scan(range, Long.MAX_VALUE);
    }

    /** The first of the range's entries then, up to a limit. */
    public Iterable<Entry> scan(Range range, long limit) {
        return PagedEntryIterator.scan(sender, range, revision, limit);
    }

    /** The number of keys in the range then. */
    public long count(Range range) {
        long count = 0;
        for (KeySpan rest = range.span; ; ) {
            ScanPage page = sender.call(new KvRequest.Scan(rest, false, revision, KvLimits.ENTRIES, 0), ScanPage::read);
            count += page.count();
            byte[] last = page.last();
            if (last == null) {
                return count;
            }
            rest = rest.past(last, false);
        }
    }

    /** Lets the replicas drop what they kept for it. */
    @Override
    public void close() {
        hold.close();
    }
}
