package io.quorate.sql.engine;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Estimates the heap that snapshots keep alive. Each keeps the old versions of the rows that change before the next is opened.
 * Replicas differ in their snapshots, so no outcome may depend on this. Thread-safe.
 */
public final class OldVersions {
    /** What has changed in one table, and the most that one snapshot can keep of it however often its rows change. */
    private record Changed(long bytes, long mostBytes) {
        Changed then(Changed later) {
            return new Changed(bytes + later.bytes, mostBytes);
        }

        long keptBytes() {
            return Math.min(bytes, mostBytes);
        }
    }

    /** For each open snapshot, by its number. */
    private final NavigableMap<Long, Map<String, Changed>> spans = new TreeMap<>();

    private long opened;
    private long bytes;

    /** Notes a new snapshot, and returns its number. */
    public synchronized long open() {
        spans.put(++opened, new HashMap<>());
        return opened;
    }

    /** The snapshot before this one still needs what has changed since. */
    public synchronized void close(long snapshot) {
        Map.Entry<Long, Map<String, Changed>> earlier = spans.lowerEntry(snapshot);
        Objects.requireNonNull(spans.remove(snapshot)).forEach((table, changed) -> {
            bytes -= changed.keptBytes();
            if (earlier != null) {
                add(earlier.getValue(), table, changed);
            }
        });
    }

    /** A commit has added or removed rows of so many bytes. */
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
