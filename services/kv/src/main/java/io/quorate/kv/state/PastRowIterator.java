package io.quorate.kv.state;

import io.quorate.kv.wire.KvRowFormat;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the rows as they were at an earlier revision. It merges the current rows with the histories of the keys
 * that have changed.
 *
 * <p>For a key that has a history but did not exist at that revision, it returns a deletion row instead of skipping
 * ahead. Each call therefore does bounded work, however many keys were created since.
 */
final class PastRowIterator implements SortedRowIterator {
    private final SortedRowIterator current;
    private final Iterator<Map.Entry<byte[], KeyHistory>> keyHistories;
    private final long revision;
    private final int direction;
    private byte @Nullable [] row;
    private Map.@Nullable Entry<byte[], KeyHistory> trail;

    PastRowIterator(
            SortedRowIterator current,
            NavigableMap<byte[], KeyHistory> keyHistories,
            long revision,
            boolean descending) {
        this.current = current;
        this.keyHistories = (descending ? keyHistories.descendingMap() : keyHistories)
                .entrySet()
                .iterator();
        this.revision = revision;
        this.direction = descending ? -1 : 1;
        row = current.next();
        trail = nextKeyHistory();
    }

    @Override
    public byte @Nullable [] next() {
        byte[] passed = row;
        Map.Entry<byte[], KeyHistory> changed = trail;
        int order = passed == null
                ? 1
                : changed == null ? -1 : direction * KvRowFormat.compareKey(passed, changed.getKey());
        if (order <= 0) {
            row = current.next();
        }
        if (order < 0 || changed == null) {
            return passed;
        }
        trail = nextKeyHistory();
        byte[] then = changed.getValue().rowAt(revision);
        return then != null
                ? then
                : KvRowFormat.of(
                        changed.getKey(), RevisionedTable.NOTHING, KvRowFormat.DELETED, 0, 0, RevisionedTable.NOTHING);
    }

    private Map.@Nullable Entry<byte[], KeyHistory> nextKeyHistory() {
        return keyHistories.hasNext() ? keyHistories.next() : null;
    }
}
