package io.quorate.kv;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.KvOperation;
import io.quorate.kv.wire.KvRowFormat;
import io.quorate.kv.wire.StrictUtf8;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One atomic read or write with a result of type {@code T}, to be {@linkplain KeyValueClient#run(Operation) run},
 * {@linkplain KeyValueClient#submit(Operation) submitted} or put in a {@link Transaction}. Text is UTF-8. Arrays are
 * not copied until it is sent. Any thread may use it, any number of times.
 *
 * <p>A key has 1 to 65,536 bytes. An argument that is past a limit throws {@link IllegalArgumentException}.
 */
public final class Operation<T> {
    final KvOperation op;
    final ByteReader.Decoder<T> result;

    private Operation(KvOperation op, ByteReader.Decoder<T> result) {
        this.op = op;
        this.result = result;
    }

    /** Reads a key's entry, if it has one. */
    public static Operation<Optional<Entry>> get(byte[] key) {
        return new Operation<>(
                new KvOperation.Get(key, true), in -> optional(in).map(Entry::new));
    }

    /** Reads a key's entry, if it has one. */
    public static Operation<Optional<Entry>> get(String key) {
        return get(StrictUtf8.bytes(key));
    }

    /** Stores a value, without a lease, and gives the revision. */
    public static Operation<Long> put(byte[] key, byte[] value) {
        return put(key, value, KvRowFormat.NO_LEASE);
    }

    /** Stores a value, without a lease, and gives the revision. */
    public static Operation<Long> put(String key, String value) {
        return put(key, value, KvRowFormat.NO_LEASE);
    }

    /** Stores a value that is deleted when one of the caller's leases ends, and gives the revision. Lease 0 is none. */
    public static Operation<Long> put(byte[] key, byte[] value, long lease) {
        return new Operation<>(new KvOperation.Put(key, value, lease), ByteReader::getLong);
    }

    /** Stores a value that is deleted when one of the caller's leases ends, and gives the revision. Lease 0 is none. */
    public static Operation<Long> put(String key, String value, long lease) {
        return put(StrictUtf8.bytes(key), StrictUtf8.bytes(value), lease);
    }

    /** Removes a key, and says whether it was there. */
    public static Operation<Boolean> delete(byte[] key) {
        return new Operation<>(new KvOperation.Delete(key), ByteReader::getBoolean);
    }

    /** Removes a key, and says whether it was there. */
    public static Operation<Boolean> delete(String key) {
        return delete(StrictUtf8.bytes(key));
    }

    /** Removes a range at once, and gives the number of keys. It is refused if they are more than 65,536. */
    public static Operation<Long> delete(Range range) {
        return new Operation<>(new KvOperation.DeleteAll(range.span), ByteReader::getLong);
    }

    /** As {@link KeyValueClient#add(byte[], long)}. */
    public static Operation<Long> add(byte[] key, long amount) {
        return new Operation<>(new KvOperation.Add(key, amount), ByteReader::getLong);
    }

    /** As {@link KeyValueClient#add(byte[], long)}. */
    public static Operation<Long> add(String key, long amount) {
        return add(StrictUtf8.bytes(key), amount);
    }

    /** As {@link KeyValueClient#update}. */
    public static Operation<Boolean> update(byte[] key, Map<String, byte[]> fields) {
        return new Operation<>(new KvOperation.Update(key, Records.encode(fields)), ByteReader::getBoolean);
    }

    /** Reads a range's first entries at once: up to the limit, which is at most 65,536. It is refused past 15 MiB. */
    public static Operation<List<Entry>> scan(Range range, int limit) {
        return new Operation<>(new KvOperation.Select(range.span, range.descending, limit), Operation::entries);
    }

    /** Counts the keys in a range. */
    public static Operation<Long> count(Range range) {
        return new Operation<>(new KvOperation.Count(range.span), ByteReader::getLong);
    }

    static Operation<Optional<byte[]>> value(byte[] key) {
        return new Operation<>(new KvOperation.Get(key, false), Operation::optional);
    }

    static List<Entry> entries(ByteReader in) throws MalformedException {
        return KvEncoding.getList(in, from -> new Entry(from.getBytes()));
    }

    private static Optional<byte[]> optional(ByteReader in) throws MalformedException {
        return in.getBoolean() ? Optional.of(in.getBytes()) : Optional.empty();
    }
}
