package io.quorate.sql.engine;

import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.sql.syntax.SqlError;

/**
 * What one statement runs with: its agreed time, random numbers and sequence values, its rules, and its limits on work
 * and memory.
 *
 * <p>Work is counted in steps, and visiting one row is one step. It is never measured in time, because every replica
 * must cut a statement off at the same point, however fast its machine is.
 */
public final class StatementContext {
    public static final long STATEMENT_STEPS = 40_000_000;
    public static final int BYTES_PER_STEP = 8;

    /** The limit for a statement that must be brief, which is a few milliseconds of work. */
    private static final long BRIEF_STEPS = 10_000;

    private final AgreedValueSource draws;
    private final StatementSemantics semantics;
    private final StatementMemory memory;
    private final long allowed;
    private long spent;
    private boolean brief;
    private long briefSteps = BRIEF_STEPS;
    private volatile boolean stopped;

    /** Makes a context with the usual limit on steps. The budget is the replicas' agreed memory budget, in bytes. */
    public StatementContext(AgreedValueSource draws, StatementSemantics semantics, long budget) {
        this(draws, semantics, budget, STATEMENT_STEPS);
    }

    public StatementContext(AgreedValueSource draws, StatementSemantics semantics, long budget, long allowed) {
        this(draws, semantics, allowed, StatementMemory.within(semantics.currentRules() ? budget : Long.MAX_VALUE));
    }

    private StatementContext(
            AgreedValueSource draws, StatementSemantics semantics, long allowed, StatementMemory memory) {
        this.draws = draws;
        this.semantics = semantics;
        this.memory = memory;
        this.allowed = allowed;
    }

    /**
     * Returns a context without limits, for the service's own work on rows that were accepted earlier, such as a
     * restore. It has the rules of release 1.0.0, because the only values it computes are the columns that a dump of
     * that release leaves out.
     */
    public static StatementContext unbounded() {
        return new StatementContext(
                AgreedValueSource.PLACEHOLDERS, StatementSemantics.FIRST_RELEASE, Long.MAX_VALUE, Long.MAX_VALUE);
    }

    /**
     * Returns a context for checking a view or expression in a definition. The result must hold for every connection,
     * so it uses UTC and not this connection's zone.
     */
    public StatementContext forChecking() {
        return new StatementContext(
                AgreedValueSource.PLACEHOLDERS, semantics.in(ConnectionTimeZone.UTC), STATEMENT_STEPS, memory);
    }

    /** Returns a copy without a limit on steps, for work that is only proportional to the rows of a table. */
    public StatementContext withoutLimitOnSteps() {
        return new StatementContext(draws, semantics, Long.MAX_VALUE, memory);
    }

    public StatementSemantics semantics() {
        return semantics;
    }

    /** Whether the statement runs under the current rules, and not those of release 1.0.0. */
    public boolean usesCurrentRules() {
        return semantics.currentRules();
    }

    public StatementMemory memory() {
        return memory;
    }

    /**
     * Makes the statement throw {@link QueryStoppedException} after a few milliseconds' worth of steps, so that it cannot hold up
     * ordered execution.
     */
    public void requireBrief() {
        brief = true;
    }

    /** If the statement must be brief, allows it at most this many more steps. */
    public void shortenBriefWork(long steps) {
        briefSteps = Math.min(briefSteps, spent + steps);
    }

    public boolean mustBeBrief() {
        return brief;
    }

    /** Makes the statement throw {@link QueryStoppedException} at its next step. Any thread may call this. */
    public void stop() {
        stopped = true;
    }

    public boolean isStopped() {
        return stopped;
    }

    /** False for the service's own work, to which no limit and no quota applies. */
    public boolean isBounded() {
        return allowed != Long.MAX_VALUE;
    }

    public AgreedValueSource draws() {
        return draws;
    }

    public long spent() {
        return spent;
    }

    public boolean canAfford(long steps) {
        return steps < allowed - spent;
    }

    /** Charges for work before it is done. Work that would exceed the limit is refused, and is then not charged. */
    public void afford(double steps) {
        if (steps > allowed - spent) {
            throw exceeded("might pass");
        }
        spend((long) steps);
    }

    /** Charges for work, and throws if the statement has exceeded its limit or has been stopped. */
    public void spend(long steps) {
        spent += steps;
        if (spent > allowed) {
            throw exceeded("was cut off at");
        }
        if (stopped || (brief && spent > briefSteps)) {
            throw new QueryStoppedException();
        }
    }

    private SqlError exceeded(String how) {
        return new SqlError(
                "54001",
                allowed < STATEMENT_STEPS
                        ? "The transaction is past its limit on work. Commit or roll it back."
                        : "The statement " + how + " its limit of " + allowed
                                + " steps of work. Narrow it, split it or add an index.");
    }
}
