package io.quorate.kv.wire;

/**
 * The store's fixed limits. They decide which commands succeed, so changing one would make an old log replay to a
 * different state. They may change only with a new version of the request format.
 */
public final class KvLimits {
    /** The longest key. The shortest has one byte. */
    public static final int KEY_BYTES = 64 << 10;

    /** The longest request, and so the longest value, however high {@code request.max-bytes} is set. */
    public static final int REQUEST_BYTES = 1 << 30;

    /** The longest record. Updates can grow one beyond any single request, and it must still fit in a reply. */
    public static final int RECORD_BYTES = 15 << 20;

    /** The most operations or changes in a transaction, entries in a page, and fields in a record. */
    public static final int ENTRIES = 1 << 16;

    /** The most stored bytes that a transaction may read, copy or give back, unless they are a single entry. */
    public static final int TRANSACTION_BYTES = 15 << 20;

    /** The most bytes in a page, unless its only entry is larger. */
    public static final int PAGE_BYTES = 1 << 20;

    /** The most keys that one step of a range delete or a rewind looks at. */
    public static final int STEP_KEYS = 8192;

    /** A step of a range delete or a rewind also ends once it has handled this many bytes. */
    public static final int STEP_BYTES = 4 << 20;

    public static final int NAME_BYTES = 64;
    public static final int IDEMPOTENCY_KEY_BYTES = 256;
    public static final long SHORTEST_LEASE_MILLIS = 100;
    public static final long LONGEST_MILLIS = 3650L * 24 * 3600 * 1000;
    /** The most keys in one lease, all of which are deleted in one revision when it ends. */
    public static final int LEASE_KEYS = 4096;
    /**
     * The longest time to live of a snapshot's lease, and so how long a dead client can keep history from being
     * dropped.
     */
    public static final long HOLD_MILLIS = 60_000;

    public static final int REWOUND_IDENTITIES = 64;
    /** The most prefixes that one identity may be granted. */
    public static final int GRANTS = 100;

    public static final int GRANT_PREFIX_BYTES = 1024;

    /**
     * How long a watch stays parked without a change. It is then answered with the newest revision, so that its
     * position does not fall behind the kept history.
     */
    public static final long WATCH_MILLIS = 15_000;

    private KvLimits() {}

    public static byte[] requireKey(byte[] key) {
        requireWithin("A key's length in bytes", key.length, 1, KEY_BYTES);
        return key;
    }

    public static void requireWithin(String what, long number, long least, long most) {
        if (number < least || number > most) {
            throw outOfRange(what, number, least, most);
        }
    }

    static IllegalArgumentException outOfRange(String what, long number, long least, long most) {
        return new IllegalArgumentException(what + " must be from " + least + " to " + most + ", not " + number + ".");
    }

    public static void requireRevision(long revision) {
        if (revision < 0) {
            throw new IllegalArgumentException("A revision cannot be negative.");
        }
    }

    /** Checks an identity's name. Names are ASCII so that their order and their bytes are the same on every replica. */
    public static String requireName(String name) {
        if (name.isEmpty() || name.length() > NAME_BYTES || !name.chars().allMatch(c -> c > ' ' && c < 0x7F)) {
            throw new IllegalArgumentException(
                    "An identity's name has 1 to " + NAME_BYTES + " visible ASCII characters.");
        }
        return name;
    }
}
