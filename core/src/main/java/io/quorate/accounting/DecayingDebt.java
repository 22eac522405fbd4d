package io.quorate.accounting;

/**
 * A leaky bucket: an amount that each charge raises, and that falls at a fixed rate as time passes. It is not
 * thread-safe, so its owner provides any locking.
 */
public final class DecayingDebt {
    /**
     * A debt is capped at what takes this long to fall back to the free amount, so that nobody is shut out for good.
     */
    private static final double LONGEST_MILLIS = 30_000;

    private double perMilli;
    private double owed;
    private long paidMillis;

    /** Starts with nothing owed. */
    public DecayingDebt(double perMilli, long nowMillis) {
        this.perMilli = perMilli;
        this.paidMillis = nowMillis;
    }

    /**
     * Adds to the debt.
     *
     * @param free how much may be owed without consequence
     */
    public void charge(long nowMillis, double amount, double free) {
        owed = Math.min(owed(nowMillis) + amount, free + perMilli * LONGEST_MILLIS);
    }

    /** Reduces the debt, but not below zero, so nothing can be saved up for later. */
    void credit(double amount) {
        owed = Math.max(0, owed - amount);
    }

    void setRate(long nowMillis, double newPerMilli) {
        owed = owed(nowMillis);
        perMilli = newPerMilli;
    }

    public double owed(long nowMillis) {
        if (nowMillis > paidMillis) {
            credit(perMilli * (double) (nowMillis - paidMillis));
            paidMillis = nowMillis;
        }
        return owed;
    }

    /** How long it will take until no more than this amount is owed. */
    long millisAbove(long nowMillis, double free) {
        return (long) (Math.max(0, owed(nowMillis) - free) / perMilli);
    }
}
