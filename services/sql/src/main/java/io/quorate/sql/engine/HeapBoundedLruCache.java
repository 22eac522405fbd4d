package io.quorate.sql.engine;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A least-recently-used cache that is limited to a number of entries and to a fraction of this JVM's heap. Replicas'
 * heaps differ, so no statement's outcome may depend on what is cached. It is not thread-safe.
 */
public final class HeapBoundedLruCache<K, V> {
    /**
     * The heap that a syntax tree or a plan takes for each character of its statement, in the worst case of only short
     * names and operators.
     */
    public static final long BYTES_PER_CHAR = 96;

    private static final long VALUE_BYTES = 64;

    private record Kept<V>(V value, long bytes) {}

    private final Map<K, Kept<V>> kept = new LinkedHashMap<>(16, 0.75f, true);
    private final int mostEntries;
    private final long mostBytes;
    private long bytes;

    /** Makes a cache that takes at most the heap divided by the divisor. */
    public HeapBoundedLruCache(int mostEntries, int heapDivisor) {
        this.mostEntries = mostEntries;
        this.mostBytes = Runtime.getRuntime().maxMemory() / heapDivisor;
    }

    /** Estimates the heap that a parameter, or a value in a result, takes. */
    public static long bytesOf(@Nullable Object value) {
        return VALUE_BYTES
                + (value instanceof String text ? 2L * text.length() : value instanceof byte[] raw ? raw.length : 0);
    }

    public @Nullable V get(K key) {
        Kept<V> found = kept.get(key);
        return found == null ? null : found.value();
    }

    /**
     * Adds a value, or updates its size. Returns the values that were evicted, or the value itself if it is too large
     * to keep.
     */
    public List<V> put(K key, V value, long valueBytes) {
        Kept<V> earlier = kept.remove(key);
        bytes -= earlier == null ? 0 : earlier.bytes();
        if (valueBytes > mostBytes) {
            return List.of(value);
        }
        kept.put(key, new Kept<>(value, valueBytes));
        bytes += valueBytes;
        List<V> dropped = new ArrayList<>();
        for (Iterator<Kept<V>> oldest = kept.values().iterator(); bytes > mostBytes || kept.size() > mostEntries; ) {
            Kept<V> next = oldest.next();
            oldest.remove();
            bytes -= next.bytes();
            dropped.add(next.value());
        }
        return dropped;
    }

    /** Drops all values, and returns them. */
    public List<V> clear() {
        List<V> dropped = kept.values().stream().map(Kept::value).toList();
        kept.clear();
        bytes = 0;
        return dropped;
    }
}
