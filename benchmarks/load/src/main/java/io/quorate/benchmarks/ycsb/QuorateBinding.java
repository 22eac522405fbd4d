package io.quorate.benchmarks.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.UnavailableException;
import io.quorate.kv.Entry;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Range;
import io.quorate.kv.Records;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Vector;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * The YCSB database binding for the key-value store. Each YCSB row is stored as one record, under the key
 * {@code TABLE/KEY}.
 */
public final class QuorateBinding extends DB {
    /** The YCSB property that names the client directory. */
    public static final String CLIENT_PROPERTY = "quorate.client";

    /** The YCSB property that gives each call's timeout in milliseconds. */
    public static final String TIMEOUT_PROPERTY = "quorate.timeout-millis";

    // YCSB makes bindings by reflection, so what they share has to be static.
    private static final SharedYcsbClient SHARED = new SharedYcsbClient();
    private static final YcsbProgress PROGRESS = new YcsbProgress();

    private @Nullable KeyValueClient store;

    /** Returns the progress and failures of all bindings in this JVM. */
    public static YcsbProgress progress() {
        return PROGRESS;
    }

    @Override
    public void init() throws DBException {
        PROGRESS.onThreadStart();
        try {
            store = SHARED.acquire(
                    Path.of(getProperties().getProperty(CLIENT_PROPERTY, "cluster/client")),
                    Duration.ofMillis(Long.parseLong(getProperties().getProperty(TIMEOUT_PROPERTY, "10000"))));
        } catch (IllegalArgumentException e) {
            PROGRESS.onFailure(e);
            throw new DBException(e.getMessage(), e);
        }
    }

    @Override
    public void cleanup() {
        if (store != null) {
            store = null;
            SHARED.release();
            PROGRESS.onThreadEnd();
        }
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        return call(client -> {
            Optional<byte[]> value = client.get(key(table, key));
            value.ifPresent(bytes -> select(bytes, fields, result));
            return value.isPresent();
        });
    }

    @Override
    @SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's signature
    public Status scan(
            String table,
            String startKey,
            int count,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        return call(client -> {
            for (Entry entry : client.scan(Range.prefix(key(table, "")).from(key(table, startKey)), count)) {
                HashMap<String, ByteIterator> row = new HashMap<>();
                select(entry.value(), fields, row);
                result.add(row);
            }
            return true;
        });
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        return call(client -> client.update(key(table, key), bytes(values)));
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        return call(client -> {
            client.put(key(table, key), Records.encode(bytes(values)));
            return true;
        });
    }

    @Override
    public Status delete(String table, String key) {
        return call(client -> client.delete(key(table, key)));
    }

    /** Runs an operation that says whether it found its record. */
    private Status call(Predicate<KeyValueClient> operation) {
        try {
            boolean found = operation.test(requireNonNull(store, "init() comes first"));
            PROGRESS.onSuccess();
            return found ? Status.OK : Status.NOT_FOUND;
        } catch (QuorateException | IllegalArgumentException e) {
            PROGRESS.onFailure(e);
            if (e instanceof UnavailableException) {
                return Status.SERVICE_UNAVAILABLE;
            }
            return e instanceof DeniedException ? Status.FORBIDDEN : Status.ERROR;
        }
    }

    private static byte[] key(String table, String key) {
        return (table + '/' + key).getBytes(UTF_8);
    }

    private static Map<String, byte[]> bytes(Map<String, ByteIterator> values) {
        Map<String, byte[]> fields = new HashMap<>();
        values.forEach((name, value) -> fields.put(name, value.toArray()));
        return fields;
    }

    private static void select(byte[] value, @Nullable Set<String> wanted, Map<String, ByteIterator> row) {
        Records.decode(value).forEach((name, field) -> {
            if (wanted == null || wanted.contains(name)) {
                row.put(name, new ByteArrayByteIterator(field));
            }
        });
    }
}
