package io.quorate.tuples.wire;

import io.quorate.RefusedException;
import java.time.Duration;

/**
 * The tuple space's fixed limits. They decide which commands succeed, so changing one would make an old log replay to a
 * different state. A step here is one atomic list of operations, with all that its triggers do.
 */
public final class TupleLimits {
    public static final int FIELDS = 32;
    public static final int TUPLE_BYTES = 1 << 20;

    /** The most operations in one step, and the most tuples that one operation returns. */
    public static final int MANY = 10_000;

    /** The most operations with a pattern in one step. Each may have to look at many tuples. */
    public static final int SEARCHES = 64;

    /** The most tuples that one step and its triggers may insert or remove. */
    public static final int CHANGES = 200_000;

    /**
     * The most bytes that one step may insert. The quotas alone would not bound its heap, because tuples that it
     * removes stop counting at once but stay in memory until the step ends.
     */
    public static final long INSERTED_BYTES = 128L << 20;
    /** The most bytes of replies that one step may send to the waiters of one identity. */
    public static final long SERVED_BYTES = 64L << 20;

    public static final int ANSWER_BYTES = 8 << 20;
    public static final int PAGE_BYTES = 256 << 10;
    public static final int NAMES = 64;
    public static final int TRIGGERS = 8;
    public static final int SPACES = 1024;

    public static final int SPACE_LOANS = 32_768;

    /**
     * The most different arrangements of wildcards among a space's waiting patterns of one length. Every insert costs
     * one lookup for each arrangement.
     */
    public static final int WAITING_MASKS = 256;

    public static final long WAITING_BYTES = 64L << 20;
    /**
     * The most waiters of one identity in one space. The next two limits are one identity's shares of the two above.
     */
    public static final int OWN_WAITERS = 32_768;

    public static final int OWN_MASKS = WAITING_MASKS / 4;
    public static final long OWN_WAITING_BYTES = WAITING_BYTES / 4;
    public static final long LONGEST_MILLIS = 36_500L * 24 * 3_600_000;

    private TupleLimits() {}

    /** Throws {@link RefusedException}, with a message that names the limit, unless {@code within} is true. */
    public static void require(boolean within, String what, long most) {
        if (!within) {
            throw new RefusedException("The tuple space allows at most " + most + " " + what + ".");
        }
    }

    /** Checks and returns the name of a space, an identity, a policy or a trigger. */
    public static String name(String name) {
        if (name.isEmpty() || name.length() > 64 || !name.chars().allMatch(TupleLimits::isNameCharacter)) {
            throw new IllegalArgumentException(
                    "A name must be 1 to 64 ASCII letters, digits, dots, underscores or hyphens.");
        }
        return name;
    }

    private static boolean isNameCharacter(int c) {
        return c < 128 && (Character.isLetterOrDigit(c) || c == '.' || c == '_' || c == '-');
    }

    /**
     * Converts a duration to milliseconds, rounding up. Anything longer than a hundred years counts as a hundred years.
     */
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
