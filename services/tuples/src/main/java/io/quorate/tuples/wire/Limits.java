package io.quorate.tuples.wire;

import io.quorate.RefusedException;
import java.time.Duration;

/** The fixed limits. Results depend on them, so they are part of the format. */
public final class Limits {
    public static final int FIELDS = 32;
    public static final int TUPLE_BYTES = 1 << 20;

    /** Operations in one step, and tuples that one of them finds. */
    public static final int MANY = 10_000;

    /** Operations with a pattern in one step, since each may have to look at many tuples. */
    public static final int SEARCHES = 64;

    /** Tuples that one step inserts or removes, with those of its triggers. */
    public static final int CHANGES = 200_000;

    /** Of the tuples that one step inserts. Those that it removes stay in the heap until it ends, and count no longer. */
    public static final long INSERTED_BYTES = 128L << 20;
    /** Of the answers that one step gives to one identity's waiters. */
    public static final long SERVED_BYTES = 64L << 20;

    public static final int ANSWER_BYTES = 8 << 20;
    public static final int PAGE_BYTES = 256 << 10;
    public static final int NAMES = 64;
    public static final int TRIGGERS = 8;
    public static final int SPACES = 1024;

    public static final int SPACE_LOANS = 32_768;

    /** Different arrangements of wildcards among the waiters of one space and length. An insert looks up each. */
    public static final int WAITING_MASKS = 256;

    public static final long WAITING_BYTES = 64L << 20;
    /** One identity's waiters in a space, and its shares of the two limits above. */
    public static final int OWN_WAITERS = 32_768;

    public static final int OWN_MASKS = WAITING_MASKS / 4;
    public static final long OWN_WAITING_BYTES = WAITING_BYTES / 4;
    public static final long LONGEST_MILLIS = 36_500L * 24 * 3_600_000;

    private Limits() {}

    public static void require(boolean within, String what, long most) {
        if (!within) {
            throw new RefusedException("The tuple space allows at most " + most + " " + what + ".");
        }
    }

    /** A name of a space, an identity, a policy or a trigger. */
    public static String name(String name) {
        if (name.isEmpty() || name.length() > 64 || !name.chars().allMatch(Limits::isNameCharacter)) {
            throw new IllegalArgumentException(
                    "A name must be 1 to 64 ASCII letters, digits, dots, underscores or hyphens.");
        }
        return name;
    }

    private static boolean isNameCharacter(int c) {
        return c < 128 && (Character.isLetterOrDigit(c) || c == '.' || c == '_' || c == '-');
    }

    /** Rounds up, and takes anything over a hundred years for that. */
    public static long millis(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("A time cannot be negative, as " + duration + " is.");
        }
        return duration.compareTo(Duration.ofMillis(LONGEST_MILLIS)) > 0
                ? LONGEST_MILLIS
                : duration.plusNanos(999_999).toMillis();
    }

    public static long leaseMillis(Duration lease) {
        if (lease.isZero()) {
            throw new IllegalArgumentException("A lease must be longer than zero.");
        }
        return millis(lease);
    }
}
