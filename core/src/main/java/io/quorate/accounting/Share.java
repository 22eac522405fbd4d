package io.quorate.accounting;

/**
 * One identity's use of something that identities compete for. While nobody else waits, it may use any amount. Its
 * account provides the locking.
 */
final class Share {
    /** Each tick's weight in a running mean. */
    static final double WEIGHT = 0.1;

    private final Debt debt;
    private final double burstMillis;
    private final double leastBurst;
    private boolean limited;
    private double allowedRate = 1;
    private double used;
    private double rate;

    /** The identity may run ahead of its rate by so much time, and always by the given amount. */
    Share(double burstMillis, double leastBurst, long nowMillis) {
        this.debt = new Debt(allowedRate, nowMillis);
        this.burstMillis = burstMillis;
        this.leastBurst = leastBurst;
    }

    /** Counts the whole amount toward the identity's rate, and owes all but the part that is forgiven. */
    void charge(long nowMillis, double amount, double forgiven) {
        used += amount;
        if (limited) {
            debt.charge(nowMillis, amount - forgiven, burst());
        }
    }

    /** The recent use for each millisecond. */
    double rate() {
        return rate;
    }

    void onTick(double elapsedMillis) {
        rate += WEIGHT * (used / elapsedMillis - rate);
        used = 0;
    }

    /** An old debt is paid off at this rate even while nothing is limited, or a rival's brief rest would cancel it. */
    void allow(long nowMillis, double newRate, boolean hasRivals) {
        limited = hasRivals;
        allowedRate = newRate;
        debt.setRate(nowMillis, newRate);
    }

    long pauseMillis(long nowMillis) {
        return limited ? debt.millisAbove(nowMillis, burst()) : 0;
    }

    boolean isNearLimit(long nowMillis) {
        return limited && debt.owed(nowMillis) > burst() / 2;
    }

    private double burst() {
        return Math.max(leastBurst, allowedRate * burstMillis);
    }
}
