package io.quorate.ledger;

/** Agreed time and the agreed date. */
public record AgreedClock(long agreedMillis, long dateMillis, long skippedMillis) {
    /** A clock that has never jumped. */
    public static AgreedClock at(long millis) {
        return new AgreedClock(millis, millis, 0);
    }

    public AgreedClock after(long nextDateMillis) {
        long gap = nextDateMillis - dateMillis;
        return new AgreedClock(agreedMillis + Math.max(0, gap), nextDateMillis, skippedMillis + (gap > 600_000 ? gap : 0));
    }
}
