package io.quorate.kv;

/** The store's bounds. Those that a replica enforces decide results, so they change only with the request format. */
public final class Limits {
    /** The longest key. The shortest has one byte. */
    public static final int KEY_BYTES = 64 << 10;

    /** The longest value, however high {@code request.max-bytes} is set. */
    public static final int VALUE_BYTES = 1 << 30;

    /** The longest record. Updates can grow one beyond any single request, and it must still fit in a reply. */
    public static final int RECORD_BYTES = 15 << 20;

    /** The most entries in one write or one page, and the most fields in a record. */
    public static final int ENTRIES = 1 << 16;

    /** The most bytes in a page of a scan, unless its only entry is larger. */
    static final int PAGE_BYTES = 1 << 20;

    private Limits() {}

    /**
     * Checks a key's length as the store will.
     *
     * @throws IllegalArgumentException if it is empty or too long
     */
    public static byte[] requireKey(byte[] key) {
        if (!isKeyLength(key.length)) {
            throw new IllegalArgumentException(
                    "A key must have 1 to " + KEY_BYTES + " bytes, and this one has " + key.length + ".");
        }
        return key;
    }

    static boolean isKeyLength(int length) {
        return length > 0 && length <= KEY_BYTES;
    }
}
