package io.quorate.kv;

import static java.util.Objects.requireNonNull;

import io.quorate.kv.wire.StrictUtf8;
import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * Presents the keys under a prefix as a map of strings, without that prefix. It holds no data: every call goes to the
 * cluster.
 */
final class KvMapView extends AbstractMap<String, String> implements ConcurrentMap<String, String> {
    private final KeyValueClient store;
    private final String prefix;

    KvMapView(KeyValueClient store, String prefix) {
        this.store = store;
        this.prefix = requireNonNull(prefix, "prefix");
    }

    @Override
    public int size() {
        return (int) Math.min(store.count(Range.prefix(prefix)), Integer.MAX_VALUE);
    }

    @Override
    public boolean containsKey(@Nullable Object key) {
        return get(key) != null;
    }

    @Override
    public @Nullable String get(@Nullable Object key) {
        return couldHold(key) ? store.get(prefix + key).orElse(null) : null;
    }

    @Override
    public @Nullable String put(String key, String value) {
        return exchange(key, Operation.put(stored(key), value));
    }

    @Override
    public @Nullable String remove(@Nullable Object key) {
        return key instanceof String text && couldHold(text) ? exchange(text, Operation.delete(stored(text))) : null;
    }

    @Override
    public @Nullable String putIfAbsent(String key, String value) {
        return exchange(
                key,
                Operation.put(stored(key), value),
                Condition.exists(stored(key)).negated());
    }

    @Override
    public @Nullable String replace(String key, String value) {
        return exchange(key, Operation.put(stored(key), value), Condition.exists(stored(key)));
    }

    @Override
    public boolean replace(String key, String oldValue, String newValue) {
        Operation<Long> put = Operation.put(stored(key), newValue);
        return writeIfReadsAs(key, requireNonNull(oldValue, "oldValue"), put);
    }

    @Override
    public boolean remove(@Nullable Object key, @Nullable Object value) {
        return key instanceof String text
                && couldHold(text)
                && value instanceof String expected
                && writeIfReadsAs(text, expected, Operation.delete(stored(text)));
    }

    @Override
    public void clear() {
        store.delete(Range.prefix(prefix));
    }

    @Override
    public Set<Map.Entry<String, String>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public int size() {
                return KvMapView.this.size();
            }

            @Override
            public Iterator<Map.Entry<String, String>> iterator() {
                return new Entries();
            }

            @Override
            public Spliterator<Map.Entry<String, String>> spliterator() {
                return unsized(iterator());
            }
        };
    }

    @Override
    public Set<String> keySet() {
        return new AbstractSet<>() {
            @Override
            public int size() {
                return KvMapView.this.size();
            }

            @Override
            public boolean contains(@Nullable Object key) {
                return containsKey(key);
            }

            @Override
            public boolean remove(@Nullable Object key) {
                return KvMapView.this.remove(key) != null;
            }

            @Override
            public Iterator<String> iterator() {
                return KvMapView.super.keySet().iterator();
            }

            @Override
            public Spliterator<String> spliterator() {
                return unsized(iterator());
            }
        };
    }

    @Override
    public Collection<String> values() {
        return new AbstractCollection<>() {
            @Override
            public int size() {
                return KvMapView.this.size();
            }

            @Override
            public Iterator<String> iterator() {
                return KvMapView.super.values().iterator();
            }

            @Override
            public Spliterator<String> spliterator() {
                return unsized(iterator());
            }
        };
    }

    /**
     * Returns a spliterator that reports no size. A stream that was told a size would fail if another client changed
     * the number of keys meanwhile.
     */
    private static <T> Spliterator<T> unsized(Iterator<T> items) {
        return Spliterators.spliteratorUnknownSize(
                items, Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT);
    }

    private boolean couldHold(@Nullable Object key) {
        return key instanceof String text && !(prefix.isEmpty() && text.isEmpty());
    }

    private String stored(String key) {
        return prefix + requireNonNull(key, "key");
    }

    /** Runs a write if the conditions hold, and returns the key's previous value either way. */
    private @Nullable String exchange(String key, Operation<?> write, Condition... conditions) {
        var get = Operation.get(stored(key));
        return store.run(Transaction.when(conditions).then(get, write).otherwise(get))
                .result(get)
                .map(entry -> entry.text())
                .orElse(null);
    }

    /**
     * Runs a write if the key's value, read as text, equals {@code expected}. A stored value that is not valid UTF-8
     * differs from the bytes of the text that it reads as, so comparing bytes alone would make {@code compute} retry
     * for ever. In that case this retries with a condition on the key's revision.
     */
    private boolean writeIfReadsAs(String key, String expected, Operation<?> write) {
        var get = Operation.get(stored(key));
        Condition unchanged = Condition.valueIs(stored(key), expected);
        while (true) {
            Outcome outcome = store.run(Transaction.when(unchanged).then(write).otherwise(get));
            if (outcome.succeeded()) {
                return true;
            }
            var found = outcome.result(get).filter(entry -> entry.text().equals(expected));
            if (found.isEmpty()) {
                return false;
            }
            unchanged = Condition.revisionIs(stored(key), found.get().revision());
        }
    }

    private final class Entries implements Iterator<Map.Entry<String, String>> {
        private final Iterator<io.quorate.kv.Entry> entries =
                store.scan(Range.prefix(prefix)).iterator();
        private byte @Nullable [] last;

        @Override
        public boolean hasNext() {
            return entries.hasNext();
        }

        @Override
        public Map.Entry<String, String> next() {
            var entry = entries.next();
            last = entry.key();
            return new SimpleEntry<>(entry.keyText().substring(prefix.length()), entry.text()) {
                @Override
                public String setValue(String value) {
                    store.put(entry.key(), StrictUtf8.bytes(value));
                    return super.setValue(value);
                }
            };
        }

        @Override
        public void remove() {
            if (last == null) {
                throw new IllegalStateException("There is no entry to remove.");
            }
            store.delete(last);
            last = null;
        }
    }
}
