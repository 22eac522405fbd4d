package io.quorate.execution;

import java.time.Duration;

/**
 * Chooses the position from which a cluster goes on after it was restored from a backup. The old cluster has given
 * out numbers that the backup knows nothing of, and so may an earlier restore of the same backup. Only the date is
 * common to them all, so the position is a count that follows the date faster than any cluster can use numbers.
 */
final class RestoredPosition {
    /** The start of 2020. Counted from then, positions stay below 2^53 until 2048, and so are exact in JavaScript. */
    private static final long EPOCH_MILLIS = 1_577_836_800_000L;

    private static final long POSITIONS_PER_MILLISECOND = 10_000;

    /** For clocks that are absurdly early or late: the position still leaps, and cannot overflow. */
    private static final long LEAST_MILLIS = Duration.ofDays(365).toMillis();

    private static final long MOST_MILLIS = 1000 * LEAST_MILLIS;

    private RestoredPosition() {}

    static long of(long backupPosition, long dateMillis) {
        long byDate =
                Math.max(LEAST_MILLIS, Math.min(dateMillis - EPOCH_MILLIS, MOST_MILLIS)) * POSITIONS_PER_MILLISECOND;
        // The backup is past that count only if it comes from a restore whose clocks were ahead of these.
        return byDate > backupPosition ? byDate : backupPosition + byDate;
    }
}
