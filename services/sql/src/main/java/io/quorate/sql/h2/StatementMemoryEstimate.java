package io.quorate.sql.h2;

import io.quorate.sql.h2.memory.HeldMemory;
import io.quorate.sql.h2.memory.MemoryMeterInstaller;

/**
 * Counts the memory that H2 allocates for one statement, and ends the statement when that passes its limit. An
 * in-memory H2 spills nothing to disk and has no limit of its own, so one query could otherwise exhaust the heap of
 * every replica.
 *
 * <p>Values computed for one row are temporary: they are garbage once the table yields its next row. Values that a
 * result or a group keeps are counted by the meters of {@link MemoryMeterInstaller}. Installing those takes time, so it is done
 * only after the statement has taken enough steps to hold a significant amount.
 */
final class StatementMemoryEstimate implements HeldMemory {
    /**
     * A statement runs without meters for this many steps, or for {@link #UNMETERED_OPERATIONS} operations if that
     * comes first. It can keep about a megabyte in that time.
     */
    private static final long UNMETERED_STEPS = 1000;

    private static final long UNMETERED_OPERATIONS = 4000;

    private final H2Call call;
    private final MemoryMeterInstaller meters;
    private long unmeteredSteps = UNMETERED_STEPS;
    private long meteredFrom;
    private long temporaryBytes;

    StatementMemoryEstimate(H2Call call) {
        this.call = call;
        this.meters = new MemoryMeterInstaller(this);
    }

    /**
     * Has the meters installed sooner for a statement with many operations for each row. One step pays for many
     * operations, and each may be an aggregate that keeps a long decimal.
     */
    void expectPerRow(int operations) {
        unmeteredSteps = Math.min(UNMETERED_STEPS, UNMETERED_OPERATIONS * call.stepsPerRow / Math.max(1, operations));
    }

    /** Resets the counts before the statement runs with its first or its next set of parameters. */
    void begin() {
        meteredFrom = call.context.usesCurrentRules() && call.stepsPerRow > 0
                ? call.context.spent() + unmeteredSteps
                : Long.MAX_VALUE;
        temporaryBytes = 0;
        meters.forget();
    }

    /** Installs the meters once the statement has used up its unmetered steps. */
    void onSpent() {
        if (call.context.spent() >= meteredFrom) {
            meters.attach(call.session.local);
        }
    }

    /**
     * Counts a temporary value. Where its size is known beforehand, call this first, so that a value which is too large
     * is never allocated.
     */
    void make(long bytes) {
        temporaryBytes += bytes;
        try {
            call.context.memory().requireRoom((double) temporaryBytes);
        } catch (RuntimeException e) {
            throw call.stop(e);
        }
    }

    long temporaryBytes() {
        return temporaryBytes;
    }

    /** Forgets the temporary values that were counted since {@link #temporaryBytes} returned {@code downTo}. */
    void freeTemporaries(long downTo) {
        temporaryBytes = downTo;
    }

    @Override
    public void hold(long bytes) {
        try {
            call.context.memory().hold(bytes);
        } catch (RuntimeException e) {
            throw call.stop(e);
        }
    }

    @Override
    public void giveBack(long bytes) {
        call.context.memory().giveBack(bytes);
    }
}
