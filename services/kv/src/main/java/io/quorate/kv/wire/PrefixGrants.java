package io.quorate.kv.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The key prefixes that an identity may read, and those that it may both read and write. The empty prefix covers every
 * key.
 */
public record PrefixGrants(List<byte[]> readable, List<byte[]> writable) {
    public static final PrefixGrants ALL = new PrefixGrants(List.of(), List.of(new byte[0]));

    public static final PrefixGrants NONE = new PrefixGrants(List.of(), List.of());

    /** Stands for every identity that has no grants of its own. */
    public static final String OTHERS = "*";

    public PrefixGrants {
        readable = List.copyOf(readable);
        writable = List.copyOf(writable);
        KvLimits.requireWithin(
                "An identity's number of prefixes", (long) readable.size() + writable.size(), 0, KvLimits.GRANTS);
        Stream.concat(readable.stream(), writable.stream())
                .forEach(prefix -> KvLimits.requireWithin(
                        "A prefix's length in bytes", prefix.length, 0, KvLimits.GRANT_PREFIX_BYTES));
    }

    public static PrefixGrants read(ByteReader in) throws MalformedException {
        return new PrefixGrants(
                KvEncoding.getList(in, ByteReader::getBytes), KvEncoding.getList(in, ByteReader::getBytes));
    }

    public ByteWriter write(ByteWriter out) {
        return out.putList(readable, (prefix, to) -> to.putBytes(prefix))
                .putList(writable, (prefix, to) -> to.putBytes(prefix));
    }

    public boolean isEmpty() {
        return readable.isEmpty() && writable.isEmpty();
    }

    public boolean allows(byte[] key, boolean writing) {
        return anyStarts(writable, key) || (!writing && anyStarts(readable, key));
    }

    /**
     * A range is allowed only if it lies within one granted prefix. If hidden keys were filtered out instead, the
     * caller would take a partial result for a complete one.
     */
    public boolean allows(KeySpan span, boolean writing) {
        return writable.stream().anyMatch(span::isWithin)
                || (!writing && readable.stream().anyMatch(span::isWithin));
    }

    private static boolean anyStarts(List<byte[]> prefixes, byte[] key) {
        for (int i = 0; i < prefixes.size(); i++) {
            if (KeySpan.startsWith(key, prefixes.get(i))) {
                return true;
            }
        }
        return false;
    }
}
