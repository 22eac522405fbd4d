package io.quorate.kv;

import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.StrictUtf8;

/**
 * Consecutive keys in the order of their unsigned bytes, and a direction to scan them in. Text is UTF-8. Immutable.
 *
 * <p>An argument of more than 65,537 bytes throws {@link IllegalArgumentException}, as does one of {@link #key(byte[])}
 * that is no key.
 */
public final class Range {
    private static final Range ALL = new Range(KeySpan.ALL, false);

    final KeySpan span;
    final boolean descending;

    private Range(KeySpan span, boolean descending) {
        this.span = span;
        this.descending = descending;
    }

    /** Every key. */
    public static Range all() {
        return ALL;
    }

    /** One key. */
    public static Range key(byte[] key) {
        return new Range(KeySpan.ofKey(key.clone()), false);
    }

    /** One key. */
    public static Range key(String key) {
        return key(StrictUtf8.bytes(key));
    }

    /** The keys that start with a prefix. */
    public static Range prefix(byte[] prefix) {
        return new Range(KeySpan.ofPrefix(prefix.clone()), false);
    }

    /** The keys that start with a prefix. */
    public static Range prefix(String prefix) {
        return prefix(StrictUtf8.bytes(prefix));
    }

    /** This range without the keys below one. */
    public Range from(byte[] key) {
        return new Range(span.startingAt(key.clone()), descending);
    }

    /** This range without the keys below one. */
    public Range from(String key) {
        return from(StrictUtf8.bytes(key));
    }

    /** This range without a key and those above it. */
    public Range before(byte[] key) {
        return new Range(span.endingAt(key.clone()), descending);
    }

    /** This range without a key and those above it. */
    public Range before(String key) {
        return before(StrictUtf8.bytes(key));
    }

    /** What a scan of this range has left after an entry, in its direction: the range of the next page. */
    public Range after(Entry entry) {
        return new Range(span.past(entry.key(), descending), descending);
    }

    /** The same keys, to be scanned in the other direction. */
    public Range reversed() {
        return new Range(span, !descending);
    }
}
