package io.quorate.sql.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Estimates the heap that open snapshots keep alive. Each snapshot is charged for the old versions of the rows that
 * change between its opening and the next snapshot's, so a version that several need is counted once. Replicas differ
 * in the snapshots that they keep, so no statement's outcome may depend on this. Thread-safe.
 */
public final class SnapshotRetainedMemory {
    /**
     * The bytes that have changed in one table, and the most that one snapshot can keep of that table however often its
     * rows change.
     */
    private record Changed(long bytes, long mostBytes) {
        Changed then(Changed later) {
            return new Changed(bytes + later.bytes, mostBytes);
        }

        long keptBytes() {
            return Math.min(bytes, mostBytes);
        }
    }

    /** For each open snapshot, by its number, what changed in each table before the next snapshot was opened. */
    private final NavigableMap<Long, Map<String, Changed>> spans = new TreeMap<>();

    private long opened;
    private long bytes;

    /** Notes a new snapshot, and returns its number. */
    public synchronized long open() {
        spans.put(++opened, new HashMap<>());
        return opened;
    }

    /**
     * Forgets a snapshot. Its old versions are charged to the snapshot before it, if there is one, which still needs
     * them.
     */
    public synchronized void close(long snapshot) {
        Map.Entry<Long, Map<String, Changed>> earlier = spans.lowerEntry(snapshot);
        Objects.requireNonNull(spans.remove(snapshot)).forEach((table, changed) -> {
            bytes -= changed.keptBytes();
            if (earlier != null) {
                add(earlier.getValue(), table, changed);
            }
        });
    }

    /**
     * Records that a commit has added or removed rows of {@code changedBytes}, of which one snapshot can keep at most
     * {@code mostBytes}.
     */
    public synchronized void onChanged(String table, long changedBytes, long mostBytes) {
        if (!spans.isEmpty()) {
            add(spans.lastEntry().getValue(), table, new Changed(changedBytes, mostBytes));
        }
    }

    public synchronized long bytes() {
        return bytes;
    }

    private void add(Map<String, Changed> span, String table, Changed changed) {
        Changed before = span.get(table);
        bytes += span.merge(table, changed, Changed::then).keptBytes() - (before == null ? 0 : before.keptBytes());
    }
}
