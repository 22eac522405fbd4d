package io.quorate.sql.engine;

import io.quorate.sql.schema.DatabaseSchema;
import org.jspecify.annotations.Nullable;

/**
 * Caches values that are valid for only one schema, such as translated statements, and empties itself when it is used
 * with another schema. As with {@link HeapBoundedLruCache}, no statement's outcome may depend on what is cached. Thread-safe.
 */
public final class PerSchemaCache<K, V> {
    private static final int MOST_ENTRIES = 512;
    private static final int HEAP_DIVISOR = 64;

    private final HeapBoundedLruCache<K, V> kept = new HeapBoundedLruCache<>(MOST_ENTRIES, HEAP_DIVISOR);
    private DatabaseSchema keptFor = DatabaseSchema.EMPTY;

    public synchronized @Nullable V get(DatabaseSchema schema, K key) {
        return of(schema).get(key);
    }

    public synchronized void put(DatabaseSchema schema, K key, V value, long valueBytes) {
        of(schema).put(key, value, valueBytes);
    }

    /** A schema never changes, so its identity tells whether it is the same one. */
    @SuppressWarnings("ReferenceEquality")
    private HeapBoundedLruCache<K, V> of(DatabaseSchema schema) {
        if (schema != keptFor) {
            keptFor = schema;
            kept.clear();
        }
        return kept;
    }
}
