package io.quorate.accounting;

/**
 * One identity's use of one resource that identities compete for, measured against the rate that it is allowed. While
 * no other identity is waiting, it may use any amount. Its account provides the locking.
 */
final class FairShare {
    /** Each tick's weight in a running mean. */
    static final double WEIGHT = 0.1;

    private final DecayingDebt debt;
    private final double burstMillis;
    private final double leastBurst;
    private boolean limited;
    private double allowedRate = 1;
    private double used;
    private double rate;

    /**
     * The identity may run ahead of its allowed rate by {@code burstMillis} of time, or by the amount
     * {@code leastBurst} if that is more.
     */
    FairShare(double burstMillis, double leastBurst, long nowMillis) {
        this.debt = new DecayingDebt(allowedRate, nowMillis);
        this.burstMillis = burstMillis;
        this.leastBurst = leastBurst;
    }

    /**
     * Records some use. All of it counts toward the measured rate, and all but the forgiven part is added to the debt.
     */
    void charge(long nowMillis, double amount, double forgiven) {
        used += amount;
        if (limited) {
            debt.charge(nowMillis, amount - forgiven, burst());
        }
    }

    /** The recent use per millisecond. */
    double rate() {
        return rate;
    }

    void onTick(double elapsedMillis) {
        rate += WEIGHT * (used / elapsedMillis - rate);
        used = 0;
    }

    /**
     * Sets the allowed rate, and whether it is enforced. An old debt is kept while it is not enforced, and falls at
     * this rate. Otherwise a competitor's brief pause would cancel the debt.
     */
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
