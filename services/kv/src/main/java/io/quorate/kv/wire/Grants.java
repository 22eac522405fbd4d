package io.quorate.kv.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;
import java.util.stream.Stream;

/**
 * The key prefixes that an identity may read, and those that it may both read and write. The empty prefix covers every
 * key.
 */
public record Grants(List<byte[]> readable, List<byte[]> writable) {
    public static final Grants ALL = new Grants(List.of(), List.of(new byte[0]));

    public static final Grants NONE = new Grants(List.of(), List.of());

    /** Stands for every identity that has no grants of its own. */
    public static final String OTHERS = "*";

    public Grants {
        readable = List.copyOf(readable);
        writable = List.copyOf(writable);
        Limits.requireWithin(
                "An identity's number of prefixes", (long) readable.size() + writable.size(), 0, Limits.GRANTS);
        Stream.concat(readable.stream(), writable.stream())
                .forEach(prefix -> Limits.requireWithin(
                        "A prefix's length in bytes", prefix.length, 0, Limits.GRANT_PREFIX_BYTES));
    }

    public static Grants read(Source in) throws MalformedException {
        return new Grants(KvEncoding.getList(in, Source::getBytes), KvEncoding.getList(in, Source::getBytes));
    }

    public Sink write(Sink out) {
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
    public boolean allows(Span span, boolean writing) {
        return writable.stream().anyMatch(span::isWithin)
                || (!writing && readable.stream().anyMatch(span::isWithin));
    }

    private static boolean anyStarts(List<byte[]> prefixes, byte[] key) {
        for (int i = 0; i < prefixes.size(); i++) {
            if (Span.startsWith(key, prefixes.get(i))) {
                return true;
            }
        }
        return false;
    }
}
