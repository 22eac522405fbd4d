package io.quorate.execution.service;

import java.time.Duration;

/**
 * Chooses the position at which a cluster continues after it is restored from a backup. Services use positions as
 * unique, increasing numbers, such as fencing tokens.
 *
 * <p>The old cluster gave out positions after the backup was taken, and so may an earlier restore of the same backup.
 * The date is all that these clusters share. The new position is therefore derived from the date, at a rate that is
 * higher than any cluster can use positions up.
 */
final class RestoredPosition {
    /** The start of 2020. Counted from then, positions stay below 2^53 until 2048, and so are exact in JavaScript. */
    private static final long EPOCH_MILLIS = 1_577_836_800_000L;

    private static final long POSITIONS_PER_MILLISECOND = 10_000;

    /**
     * These bounds make the position jump ahead, without overflowing, even if the clocks are absurdly early or late.
     */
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
