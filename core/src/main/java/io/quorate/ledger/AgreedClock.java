package io.quorate.ledger;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;

/**
 * Derives agreed time from the dates that batches carry. Dates follow the replicas' clocks and may go back. Agreed time
 * never does, so leases, sessions and timers can rely on it.
 *
 * <p>The two are equal until the clocks are set back. Agreed time then continues from where it was, and is ahead of the
 * date.
 *
 * @param dateMillis the last batch's timestamp
 * @param skippedMillis how much of agreed time has passed in gaps longer than {@link #LONGEST_GAP_MILLIS}
 * @param lastJump the last time that the date went back, or crossed such a gap
 */
public record AgreedClock(long agreedMillis, long dateMillis, long skippedMillis, Jump lastJump) implements Encodable {
    /** A longer gap between two batches means that the cluster was stopped, or that its clocks jumped ahead. */
    public static final long LONGEST_GAP_MILLIS = 600_000;

    /** An idle cluster decides an empty batch after this long, so that idleness is never taken for such a gap. */
    public static final long IDLE_BATCH_MILLIS = LONGEST_GAP_MILLIS / 2;

    /** The dates of two consecutive batches. */
    public record Jump(long fromMillis, long toMillis) {
        public static final Jump NONE = new Jump(0, 0);
    }

    /** A clock that has never jumped. */
    public static AgreedClock at(long millis) {
        return new AgreedClock(millis, millis, 0, Jump.NONE);
    }

    /** How far agreed time is ahead of the date. */
    public long leadMillis() {
        return agreedMillis - dateMillis;
    }

    /** The clock after a batch with this date. */
    public AgreedClock after(long nextMillis) {
        if (agreedMillis == 0) {
            return at(nextMillis);
        }
        long gapMillis = nextMillis - dateMillis;
        if (gapMillis < 0) {
            return new AgreedClock(agreedMillis, nextMillis, skippedMillis, new Jump(dateMillis, nextMillis));
        }
        if (gapMillis <= LONGEST_GAP_MILLIS) {
            // Agreed time loses a millisecond of its lead each second, so the lead from a small correction goes away.
            long givenUpMillis = Math.min(leadMillis(), nextMillis / 1000 - dateMillis / 1000);
            return new AgreedClock(agreedMillis + gapMillis - givenUpMillis, nextMillis, skippedMillis, lastJump);
        }
        // A gap of at least half the lead most likely means that clocks which were set back have been corrected. That
        // part of the gap is not time that has passed.
        long passedMillis = gapMillis >= leadMillis() / 2 ? Math.max(0, gapMillis - leadMillis()) : gapMillis;
        return new AgreedClock(
                agreedMillis + passedMillis,
                nextMillis,
                skippedMillis + passedMillis,
                new Jump(dateMillis, nextMillis));
    }

    public static AgreedClock decode(ByteReader reader) throws MalformedException {
        AgreedClock clock = new AgreedClock(
                reader.getNatural(),
                reader.getNatural(),
                reader.getNatural(),
                new Jump(reader.getNatural(), reader.getNatural()));
        ByteReader.require(clock.leadMillis() >= 0, "agreed time is behind the date");
        return clock;
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putLong(agreedMillis).putLong(dateMillis).putLong(skippedMillis);
        writer.putLong(lastJump.fromMillis).putLong(lastJump.toMillis);
    }
}
