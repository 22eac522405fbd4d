package io.quorate.sql.engine;

import io.quorate.sql.schema.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Caches values that are valid for only one schema, such as translated statements, and empties itself when it is used
 * with another schema. As with {@link RecentCache}, no statement's outcome may depend on what is cached. Thread-safe.
 */
public final class SchemaCache<K, V> {
    private static final int MOST_ENTRIES = 512;
    private static final int HEAP_DIVISOR = 64;

    private final RecentCache<K, V> kept = new RecentCache<>(MOST_ENTRIES, HEAP_DIVISOR);
    private Schema keptFor = Schema.EMPTY;

    public synchronized @Nullable V get(Schema schema, K key) {
        return of(schema).get(key);
    }

    public synchronized void put(Schema schema, K key, V value, long valueBytes) {
        of(schema).put(key, value, valueBytes);
    }

    /** A schema never changes, so its identity tells whether it is the same one. */
    @SuppressWarnings("ReferenceEquality")
    private RecentCache<K, V> of(Schema schema) {
        if (schema != keptFor) {
            keptFor = schema;
            kept.clear();
        }
        return kept;
    }
}
