package io.quorate.kv.wire;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.Arrays;

/** The keys from one, inclusive, to another, exclusive, in the order of unsigned bytes. An empty end is no end. */
public record Span(byte[] from, byte[] to) {
    public static final Span ALL = new Span(new byte[0], new byte[0]);

    public Span {
        Limits.requireWithin("A bound's length in bytes", Math.max(from.length, to.length), 0, Limits.KEY_BYTES + 1);
    }

    public static Span ofKey(byte[] key) {
        return new Span(Limits.requireKey(key), successor(key));
    }

    public static Span ofPrefix(byte[] prefix) {
        int length = prefix.length;
        while (length > 0 && prefix[length - 1] == (byte) 0xFF) {
            length--;
        }
        byte[] end = Arrays.copyOf(prefix, length);
        if (length > 0) {
            end[length - 1]++;
        }
        return new Span(prefix, end);
    }

    /** The first key after this one. */
    public static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    public static boolean startsWith(byte[] key, byte[] prefix) {
        return key.length >= prefix.length && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
    }

    static Span read(Source in) throws MalformedException {
        return new Span(in.getBytes(), in.getBytes());
    }

    Sink write(Sink out) {
        return out.putBytes(from).putBytes(to);
    }

    public boolean isOneKey() {
        return to.length == from.length + 1 && to[from.length] == 0 && startsWith(to, from);
    }

    public boolean isEndless() {
        return to.length == 0;
    }

    public boolean isEmpty() {
        return !isEndless() && Arrays.compareUnsigned(from, to) >= 0;
    }

    public boolean holdsRow(byte[] row) {
        return Rows.compareKey(row, from) >= 0 && (isEndless() || Rows.compareKey(row, to) < 0);
    }

    /** Whether the bounds let in no key that lacks the prefix. */
    public boolean isWithin(byte[] prefix) {
        Span outer = ofPrefix(prefix);
        return startsWith(from, prefix)
                && (outer.isEndless() || (!isEndless() && Arrays.compareUnsigned(to, outer.to) <= 0));
    }

    /** A prefix of every key here: the key or prefix itself, if the span was made of one. */
    public byte[] sharedPrefix() {
        if (isWithin(from)) {
            return from;
        }
        return Arrays.copyOf(from, Math.max(0, Arrays.mismatch(from, to)));
    }

    /** The part that is not below a key. */
    public Span startingAt(byte[] key) {
        return Arrays.compareUnsigned(key, from) > 0 ? new Span(key, to) : this;
    }

    /** The part that is below a key. */
    public Span endingAt(byte[] key) {
        // Nothing is below the empty key, nor below the lowest real one.
        byte[] end = key.length == 0 ? new byte[1] : key;
        return isEndless() || Arrays.compareUnsigned(end, to) < 0 ? new Span(from, end) : this;
    }

    /** What is left once a walk has passed a key. */
    public Span past(byte[] key, boolean descending) {
        return descending ? endingAt(key) : startingAt(successor(key));
    }
}
