package io.quorate.tuples.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Encodes, checks and matches the fields of a tuple or pattern. Each field is a tag byte followed by its value.
 *
 * <p>Each value has exactly one encoding, so two fields are equal exactly when their bytes are, and replicas can match
 * and hash tuples without decoding them. {@link #read} enforces this on bytes from outside. The other methods assume
 * bytes that it has accepted or that {@link #encode(List, boolean)} has made.
 *
 * <p>The tag is 0 for the wildcard, 1 for UTF-8 and 6 for bytes (each after its length), 2 for a long and 3 for a
 * double (8 bytes each), 4 for false and 5 for true.
 */
public final class TupleFields {
    /** The wildcard, as it appears in a list of decoded values. */
    public static final Object ANY = new Object() {
        @Override
        public String toString() {
            return "*";
        }
    };

    /** The size of the tag and the length that come before the content of a string or byte array. */
    public static final int HEADER_BYTES = 5;

    private static final int WILDCARD = 0;
    private static final int STRING = 1;
    private static final int LONG = 2;
    private static final int DOUBLE = 3;
    private static final int FALSE = 4;
    private static final int TRUE = 5;
    private static final int BYTES = 6;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private TupleFields() {}

    public static byte[] encode(List<?> values, boolean wildcards) {
        if (values.isEmpty()) {
            throw new IllegalArgumentException("A tuple or pattern needs at least one field.");
        }
        TupleLimits.require(values.size() <= TupleLimits.FIELDS, "fields in a tuple", TupleLimits.FIELDS);
        int expectedBytes = 0;
        for (Object value : values) {
            int length = value instanceof String text ? text.length() : value instanceof byte[] raw ? raw.length : 4;
            expectedBytes += HEADER_BYTES + Math.min(length, TupleLimits.TUPLE_BYTES);
        }
        ByteWriter out = ByteWriter.growing(expectedBytes);
        for (int i = 0; i < values.size(); i++) {
            encode(values.get(i), i + 1, wildcards, out);
            TupleLimits.require(out.written() <= TupleLimits.TUPLE_BYTES, "bytes in a tuple", TupleLimits.TUPLE_BYTES);
        }
        return out.toBytes();
    }

    private static void encode(@Nullable Object value, int number, boolean wildcards, ByteWriter out) {
        if (value instanceof String text) {
            byte[] bytes = text.getBytes(UTF_8);
            // A lone surrogate would silently become a question mark.
            if (!new String(bytes, UTF_8).equals(text)) {
                throw new IllegalArgumentException("Field " + number + " has half of a surrogate pair.");
            }
            out.putByte(STRING).putBytes(bytes);
        } else if (value instanceof Long
                || value instanceof Integer
                || value instanceof Short
                || value instanceof Byte) {
            out.putByte(LONG).putLong(((Number) value).longValue());
        } else if (value instanceof Double || value instanceof Float) {
            out.putByte(DOUBLE).putLong(Double.doubleToLongBits(((Number) value).doubleValue()));
        } else if (value instanceof Boolean flag) {
            out.putByte(flag ? TRUE : FALSE);
        } else if (value instanceof byte[] bytes) {
            out.putByte(BYTES).putBytes(bytes);
        } else if (wildcards && ANY.equals(value)) {
            out.putByte(WILDCARD);
        } else {
            String found = value == null
                    ? "null"
                    : ANY.equals(value) ? "a wildcard" : "a " + value.getClass().getName();
            throw new IllegalArgumentException("Field " + number + " is " + found
                    + ", not a string, long, double, boolean or byte array" + (wildcards ? ", or Pattern.ANY." : "."));
        }
    }

    /** Reads a tuple, or a pattern if {@code wildcards} is true, and checks every field. */
    public static byte[] read(ByteReader in, boolean wildcards) throws MalformedException {
        byte[] fields = TupleEncoding.getBytes(in);
        TupleLimits.require(fields.length <= TupleLimits.TUPLE_BYTES, "bytes in a tuple", TupleLimits.TUPLE_BYTES);
        ByteReader.require(fields.length > 0, "a tuple has no field");
        for (int at = 0, count = 1; at < fields.length; count++) {
            TupleLimits.require(count <= TupleLimits.FIELDS, "fields in a tuple", TupleLimits.FIELDS);
            int tag = fields[at];
            ByteReader.require(tag >= (wildcards ? WILDCARD : STRING) && tag <= BYTES, "a field's type is unknown");
            ByteReader.require((tag != STRING && tag != BYTES) || at + HEADER_BYTES <= fields.length, "a field is cut");
            int end = end(fields, at);
            ByteReader.require(
                    end <= fields.length && end >= at + (tag == STRING || tag == BYTES ? HEADER_BYTES : 1),
                    "a field is cut");
            ByteReader.require(tag != STRING || isUtf8(fields, at + HEADER_BYTES, end), "a string is not UTF-8");
            ByteReader.require(tag != DOUBLE || isCanonical((long) LONGS.get(fields, at + 1)), "a NaN is not Java's");
            at = end;
        }
        return fields;
    }

    private static boolean isCanonical(long bits) {
        return Double.doubleToLongBits(Double.longBitsToDouble(bits)) == bits;
    }

    private static boolean isUtf8(byte[] bytes, int from, int to) {
        long high = 0;
        int at = from;
        for (; at + Long.BYTES <= to; at += Long.BYTES) {
            high |= (long) LONGS.get(bytes, at);
        }
        for (; at < to; at++) {
            high |= bytes[at];
        }
        if ((high & 0x8080808080808080L) == 0) {
            return true;
        }
        byte[] again = new String(bytes, from, to - from, UTF_8).getBytes(UTF_8);
        return Arrays.equals(again, 0, again.length, bytes, from, to);
    }

    /** Returns the offset just after the field that starts at {@code at}. */
    public static int end(byte[] fields, int at) {
        return switch (fields[at]) {
            case STRING, BYTES -> at + HEADER_BYTES + (int) INTS.get(fields, at + 1);
            case LONG, DOUBLE -> at + 1 + Long.BYTES;
            default -> at + 1;
        };
    }

    public static int count(byte[] fields) {
        int count = 0;
        for (int at = 0; at < fields.length; at = end(fields, at)) {
            count++;
        }
        return count;
    }

    /** Returns the pattern's mask, in which bit i is set if field i is not a wildcard. */
    public static int mask(byte[] pattern) {
        int mask = 0;
        for (int at = 0, bit = 1; at < pattern.length; at = end(pattern, at), bit <<= 1) {
            mask |= pattern[at] == WILDCARD ? 0 : bit;
        }
        return mask;
    }

    public static boolean matches(byte[] pattern, byte[] tuple) {
        int wanted = 0;
        int at = 0;
        while (wanted < pattern.length && at < tuple.length) {
            int wantedEnd = end(pattern, wanted);
            int end = end(tuple, at);
            if (pattern[wanted] != WILDCARD && !Arrays.equals(pattern, wanted, wantedEnd, tuple, at, end)) {
                return false;
            }
            wanted = wantedEnd;
            at = end;
        }
        return wanted == pattern.length && at == tuple.length;
    }

    public static boolean startsWithString(byte[] fields) {
        return fields[0] == STRING;
    }

    public static List<Object> decode(byte[] fields) {
        List<Object> values = new ArrayList<>();
        for (int at = 0; at < fields.length; at = end(fields, at)) {
            values.add(valueAt(fields, at));
        }
        return Collections.unmodifiableList(values);
    }

    public static Object valueAt(byte[] fields, int at) {
        return switch (fields[at]) {
            case STRING -> new String(fields, at + HEADER_BYTES, end(fields, at) - at - HEADER_BYTES, UTF_8);
            case BYTES -> Arrays.copyOfRange(fields, at + HEADER_BYTES, end(fields, at));
            case LONG -> Long.valueOf((long) LONGS.get(fields, at + 1));
            case DOUBLE -> Double.valueOf(Double.longBitsToDouble((long) LONGS.get(fields, at + 1)));
            case WILDCARD -> ANY;
            default -> Boolean.valueOf(fields[at] == TRUE);
        };
    }

    public static String describe(byte[] fields) {
        return decode(fields).stream()
                .map(value -> value instanceof byte[] bytes
                        ? "0x" + HexFormat.of().formatHex(bytes)
                        : value instanceof String ? "\"" + value + "\"" : value.toString())
                .collect(Collectors.joining(", ", "(", ")"));
    }
}
