package io.quorate.sql.h2;

/**
 * Counts what H2 allocates for one statement, since in memory it spills nothing and has no limit of its own.
 *
 * <p>The values that are made for one row are garbage once its table gives the next, unless a result or a group keeps them. Those
 * that are kept are counted by {@link ResultMeters}, which are put in only once a statement has taken enough steps to matter.
 */
final class Allocations implements HeldMemory {
    /** So many steps, of so many operations in all, can keep about a megabyte. */
    private static final long UNMETERED_STEPS = 1000;

    private static final long UNMETERED_OPERATIONS = 4000;

    private final Run run;
    private final ResultMeters meters;
    private long unmeteredSteps = UNMETERED_STEPS;
    private long meteredFrom;
    private long temporaryBytes;

    Allocations(Run run) {
        this.run = run;
        this.meters = new ResultMeters(this);
    }

    /** One step pays for many operations, and each may be an aggregate that keeps a long decimal. */
    void expectPerRow(int operations) {
        unmeteredSteps = Math.min(UNMETERED_STEPS, UNMETERED_OPERATIONS * run.weight / Math.max(1, operations));
    }

    /** The statement is about to run, with its first or its next set of parameters. */
    void begin() {
        meteredFrom =
                run.context.isCorrected() && run.weight > 0 ? run.context.spent() + unmeteredSteps : Long.MAX_VALUE;
        temporaryBytes = 0;
        meters.forget();
    }

    void onSpent() {
        if (run.context.spent() >= meteredFrom) {
            meters.attach(run.session.local);
        }
    }

    /** Comes before a value of this size is made, or a stored one is converted. */
    void make(long bytes) {
        temporaryBytes += bytes;
        try {
            run.context.memory().requireRoom((double) temporaryBytes);
        } catch (RuntimeException e) {
            throw run.stop(e);
        }
    }

    long temporaryBytes() {
        return temporaryBytes;
    }

    /** Forgets what was made since {@link #temporaryBytes} gave this. */
    void freeTemporaries(long downTo) {
        temporaryBytes = downTo;
    }

    @Override
    public void hold(long bytes) {
        try {
            run.context.memory().hold(bytes);
        } catch (RuntimeException e) {
            throw run.stop(e);
        }
    }

    @Override
    public void giveBack(long bytes) {
        run.context.memory().giveBack(bytes);
    }
}
