package io.quorate.kv.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Builds and reads rows. A row is one version of one key, packed in a single byte array that is never modified. The
 * same array is kept in the heap, sent in replies and written to snapshots, so nothing has to be converted.
 *
 * <p>A row holds the key's length (4 bytes), the revision, the date and the lease (8 bytes each), the length of the
 * writer's name (1 byte), the key, the writer's name, and the value. In a row that a rewind wrote, the highest bit of
 * the writer's length is set, and the revision that was restored (8 bytes) comes before the value.
 *
 * <p>The lease is 0 if the key has none, and -1 if the row is a deletion. The date is in milliseconds.
 */
public final class KvRowFormat {
    public static final long NO_LEASE = 0;

    /** Stored in place of the lease, this marks a row that records a deletion. */
    public static final long DELETED = -1;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int REVISION = 4;
    private static final int TIME = 12;
    private static final int LEASE = 20;
    private static final int WRITER_LENGTH = 28;
    private static final int KEY = 29;
    private static final int REWOUND = 0x80;

    private KvRowFormat() {}

    public static byte[] of(byte[] key, byte[] value, long lease, long revision, long timeMillis, byte[] writer) {
        byte[] row = new byte[KEY + key.length + writer.length + value.length];
        INT.set(row, 0, key.length);
        LONG.set(row, REVISION, revision);
        LONG.set(row, TIME, timeMillis);
        LONG.set(row, LEASE, lease);
        row[WRITER_LENGTH] = (byte) writer.length;
        System.arraycopy(key, 0, row, KEY, key.length);
        System.arraycopy(writer, 0, row, KEY + key.length, writer.length);
        System.arraycopy(value, 0, row, row.length - value.length, value.length);
        return row;
    }

    /** The greatest length of a row that records the deletion of a key of this length. */
    public static int longestDeletion(int keyLength) {
        return KEY + keyLength + KvLimits.NAME_BYTES + Long.BYTES;
    }

    /** Returns a copy of a row that is marked as a rewind's, with the revision whose value it restores. */
    public static byte[] withOrigin(byte[] row, long origin) {
        int offset = valueOffset(row);
        byte[] marked = Arrays.copyOf(row, row.length + Long.BYTES);
        marked[WRITER_LENGTH] |= (byte) REWOUND;
        LONG.set(marked, offset, origin);
        System.arraycopy(row, offset, marked, offset + Long.BYTES, row.length - offset);
        return marked;
    }

    /** Returns the revision whose value a rewind's row restored, or 0 for any other row. */
    public static long origin(byte[] row) {
        return isRewound(row) ? (long) LONG.get(row, valueOffset(row) - Long.BYTES) : 0;
    }

    private static boolean isRewound(byte[] row) {
        return (row[WRITER_LENGTH] & REWOUND) != 0;
    }

    private static int writerLength(byte[] row) {
        return row[WRITER_LENGTH] & (REWOUND - 1);
    }

    /** Checks a row from a snapshot. The other methods assume a well-formed row and check nothing. */
    public static boolean isWellFormed(byte[] row) {
        return row.length > KEY
                && keyLength(row) > 0
                && keyLength(row) <= KvLimits.KEY_BYTES
                && writerLength(row) > 0
                && valueOffset(row) <= row.length
                && origin(row) >= 0
                && revision(row) > origin(row)
                && (isDeletion(row) ? valueOffset(row) == row.length : lease(row) >= 0);
    }

    public static int keyLength(byte[] row) {
        return (int) INT.get(row, 0);
    }

    public static byte[] key(byte[] row) {
        return Arrays.copyOfRange(row, KEY, KEY + keyLength(row));
    }

    public static int compareKey(byte[] row, byte[] key) {
        return Arrays.compareUnsigned(row, KEY, KEY + keyLength(row), key, 0, key.length);
    }

    /**
     * Returns eight bytes of the row's key, from an offset on and padded with zeros. If two keys agree before that
     * offset and their hints differ, the hints compare as the keys do.
     */
    public static long hint(byte[] row, int offset) {
        return eightBytes(row, KEY + offset, KEY + keyLength(row));
    }

    public static long hintOfKey(byte[] key, int offset) {
        return eightBytes(key, offset, key.length);
    }

    private static long eightBytes(byte[] array, int from, int end) {
        if (end - from >= Long.BYTES) {
            return (long) LONG.get(array, from);
        }
        long bytes = 0;
        for (int i = from; i < from + Long.BYTES; i++) {
            bytes = (bytes << Byte.SIZE) | (i < end ? Byte.toUnsignedLong(array[i]) : 0);
        }
        return bytes;
    }

    public static long revision(byte[] row) {
        return (long) LONG.get(row, REVISION);
    }

    public static long timeMillis(byte[] row) {
        return (long) LONG.get(row, TIME);
    }

    public static long lease(byte[] row) {
        return (long) LONG.get(row, LEASE);
    }

    public static boolean isDeletion(byte[] row) {
        return lease(row) == DELETED;
    }

    public static String writer(byte[] row) {
        return new String(row, KEY + keyLength(row), writerLength(row), ISO_8859_1);
    }

    public static int valueOffset(byte[] row) {
        return KEY + keyLength(row) + writerLength(row) + (isRewound(row) ? Long.BYTES : 0);
    }

    public static byte[] value(byte[] row) {
        return Arrays.copyOfRange(row, valueOffset(row), row.length);
    }

    /** Whether the row's value is the bytes from an offset to the array's end. */
    public static boolean hasValue(byte[] row, byte[] array, int offset) {
        return Arrays.equals(row, valueOffset(row), row.length, array, offset, array.length);
    }
}
