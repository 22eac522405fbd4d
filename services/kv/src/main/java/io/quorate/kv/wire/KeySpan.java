package io.quorate.kv.wire;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.Arrays;

/**
 * A range of keys in the order of their unsigned bytes. It includes {@code from} and excludes {@code to}. An empty
 * {@code to} means that there is no upper bound.
 */
public record KeySpan(byte[] from, byte[] to) {
    public static final KeySpan ALL = new KeySpan(new byte[0], new byte[0]);

    public KeySpan {
        KvLimits.requireWithin(
                "A bound's length in bytes", Math.max(from.length, to.length), 0, KvLimits.KEY_BYTES + 1);
    }

    public static KeySpan ofKey(byte[] key) {
        return new KeySpan(KvLimits.requireKey(key), successor(key));
    }

    public static KeySpan ofPrefix(byte[] prefix) {
        int length = prefix.length;
        while (length > 0 && prefix[length - 1] == (byte) 0xFF) {
            length--;
        }
        byte[] end = Arrays.copyOf(prefix, length);
        if (length > 0) {
            end[length - 1]++;
        }
        return new KeySpan(prefix, end);
    }

    /** Returns the smallest key that is greater than this one, which is the key with a zero byte added. */
    public static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    public static boolean startsWith(byte[] key, byte[] prefix) {
        return key.length >= prefix.length && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
    }

    static KeySpan read(ByteReader in) throws MalformedException {
        return new KeySpan(in.getBytes(), in.getBytes());
    }

    ByteWriter write(ByteWriter out) {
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
        return KvRowFormat.compareKey(row, from) >= 0 && (isEndless() || KvRowFormat.compareKey(row, to) < 0);
    }

    /** Whether every key that the range could hold starts with the prefix. */
    public boolean isWithin(byte[] prefix) {
        KeySpan outer = ofPrefix(prefix);
        return startsWith(from, prefix)
                && (outer.isEndless() || (!isEndless() && Arrays.compareUnsigned(to, outer.to) <= 0));
    }

    /**
     * Returns a prefix that every key in the range has. For a range made from one key or prefix, it is that key or
     * prefix.
     */
    public byte[] sharedPrefix() {
        if (isWithin(from)) {
            return from;
        }
        return Arrays.copyOf(from, Math.max(0, Arrays.mismatch(from, to)));
    }

    /** The part that is not below a key. */
    public KeySpan startingAt(byte[] key) {
        return Arrays.compareUnsigned(key, from) > 0 ? new KeySpan(key, to) : this;
    }

    /** The part that is below a key. */
    public KeySpan endingAt(byte[] key) {
        // An empty end would mean no bound. The lowest valid key, a single zero byte, gives the empty range that is
        // meant.
        byte[] end = key.length == 0 ? new byte[1] : key;
        return isEndless() || Arrays.compareUnsigned(end, to) < 0 ? new KeySpan(from, end) : this;
    }

    /** Returns what is left of the range once a scan in this direction has passed a key. */
    public KeySpan past(byte[] key, boolean descending) {
        return descending ? endingAt(key) : startingAt(successor(key));
    }
}
