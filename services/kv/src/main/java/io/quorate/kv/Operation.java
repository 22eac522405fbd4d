package io.quorate.kv;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.kv.wire.KvEncoding;
import io.quorate.kv.wire.Op;
import io.quorate.kv.wire.Rows;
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
    final Op op;
    final Source.Decoder<T> result;

    private Operation(Op op, Source.Decoder<T> result) {
        this.op = op;
        this.result = result;
    }

    /** Reads a key's entry, if it has one. */
    public static Operation<Optional<Entry>> get(byte[] key) {
        return new Operation<>(new Op.Get(key, true), in -> optional(in).map(Entry::new));
    }

    /** Reads a key's entry, if it has one. */
    public static Operation<Optional<Entry>> get(String key) {
        return get(Utf8.bytes(key));
    }

    /** Stores a value, without a lease, and gives the revision. */
    public static Operation<Long> put(byte[] key, byte[] value) {
        return put(key, value, Rows.NO_LEASE);
    }

    /** Stores a value, without a lease, and gives the revision. */
    public static Operation<Long> put(String key, String value) {
        return put(key, value, Rows.NO_LEASE);
    }

    /** Stores a value that is deleted when one of the caller's leases ends, and gives the revision. Lease 0 is none. */
    public static Operation<Long> put(byte[] key, byte[] value, long lease) {
        return new Operation<>(new Op.Put(key, value, lease), Source::getLong);
    }

    /** Stores a value that is deleted when one of the caller's leases ends, and gives the revision. Lease 0 is none. */
    public static Operation<Long> put(String key, String value, long lease) {
        return put(Utf8.bytes(key), Utf8.bytes(value), lease);
    }

    /** Removes a key, and says whether it was there. */
    public static Operation<Boolean> delete(byte[] key) {
        return new Operation<>(new Op.Delete(key), Source::getBoolean);
    }

    /** Removes a key, and says whether it was there. */
    public static Operation<Boolean> delete(String key) {
        return delete(Utf8.bytes(key));
    }

    /** Removes a range at once, and gives the number of keys. It is refused if they are more than 65,536. */
    public static Operation<Long> delete(Range range) {
        return new Operation<>(new Op.DeleteAll(range.span), Source::getLong);
    }

    /** As {@link KeyValueClient#add(byte[], long)}. */
    public static Operation<Long> add(byte[] key, long amount) {
        return new Operation<>(new Op.Add(key, amount), Source::getLong);
    }

    /** As {@link KeyValueClient#add(byte[], long)}. */
    public static Operation<Long> add(String key, long amount) {
        return add(Utf8.bytes(key), amount);
    }

    /** As {@link KeyValueClient#update}. */
    public static Operation<Boolean> update(byte[] key, Map<String, byte[]> fields) {
        return new Operation<>(new Op.Update(key, Records.encode(fields)), Source::getBoolean);
    }

    /** Reads a range's first entries at once: up to the limit, which is at most 65,536. It is refused past 15 MiB. */
    public static Operation<List<Entry>> scan(Range range, int limit) {
        return new Operation<>(new Op.Select(range.span, range.descending, limit), Operation::entries);
    }

    /** Counts the keys in a range. */
    public static Operation<Long> count(Range range) {
        return new Operation<>(new Op.Count(range.span), Source::getLong);
    }

    static Operation<Optional<byte[]>> value(byte[] key) {
        return new Operation<>(new Op.Get(key, false), Operation::optional);
    }

    static List<Entry> entries(Source in) throws MalformedException {
        return KvEncoding.getList(in, from -> new Entry(from.getBytes()));
    }

    private static Optional<byte[]> optional(Source in) throws MalformedException {
        return in.getBoolean() ? Optional.of(in.getBytes()) : Optional.empty();
    }
}
