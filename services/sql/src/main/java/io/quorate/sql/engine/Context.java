package io.quorate.sql.engine;

import io.quorate.jdbc.protocol.Zone;
import io.quorate.sql.syntax.SqlError;

/** What one statement may draw and spend. Work is counted in steps, of which visiting a row is one, and never in time. */
public final class Context {
    public static final long STATEMENT_STEPS = 40_000_000;
    public static final int BYTES_PER_STEP = 8;

    /** Some milliseconds of work. */
    private static final long BRIEF_STEPS = 10_000;

    private final Draws draws;
    private final Semantics semantics;
    private final WorkingMemory memory;
    private final long allowed;
    private long spent;
    private boolean brief;
    private long briefSteps = BRIEF_STEPS;
    private volatile boolean stopped;

    /** The budget is the replicas' for memory. */
    public Context(Draws draws, Semantics semantics, long budget) {
        this(draws, semantics, budget, STATEMENT_STEPS);
    }

    public Context(Draws draws, Semantics semantics, long budget, long allowed) {
        this(draws, semantics, allowed, WorkingMemory.within(semantics.corrected() ? budget : Long.MAX_VALUE));
    }

    private Context(Draws draws, Semantics semantics, long allowed, WorkingMemory memory) {
        this.draws = draws;
        this.semantics = semantics;
        this.memory = memory;
        this.allowed = allowed;
    }

    /** For the service's own work on rows that were admitted before. It computes only what a dump of release 1.0.0 leaves out. */
    public static Context unbounded() {
        return new Context(Draws.PLACEHOLDERS, Semantics.FIRST_RELEASE, Long.MAX_VALUE, Long.MAX_VALUE);
    }

    /** A context for checking a statement that a definition holds. It must hold for every connection, so it has no zone. */
    public Context forChecking() {
        return new Context(Draws.PLACEHOLDERS, semantics.in(Zone.UTC), STATEMENT_STEPS, memory);
    }

    /** This context for work that grows only with the rows of a table, and so has no limit in steps. */
    public Context withoutLimitOnSteps() {
        return new Context(draws, semantics, Long.MAX_VALUE, memory);
    }

    public Semantics semantics() {
        return semantics;
    }

    public boolean isCorrected() {
        return semantics.corrected();
    }

    public WorkingMemory memory() {
        return memory;
    }

    /** Has the statement end in {@link Unfinished} rather than hold up the thread that runs it. */
    public void requireBrief() {
        brief = true;
    }

    /** If the statement must be brief, it has at most so many steps from here on. */
    public void shortenBriefWork(long steps) {
        briefSteps = Math.min(briefSteps, spent + steps);
    }

    public boolean mustBeBrief() {
        return brief;
    }

    /** Has the statement end in {@link Unfinished} at its next step. Any thread may call it. */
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

    public Draws draws() {
        return draws;
    }

    public long spent() {
        return spent;
    }

    public boolean canAfford(long steps) {
        return steps < allowed - spent;
    }

    /** Charges beforehand. What cannot be afforded is refused, and then costs nothing. */
    public void afford(double steps) {
        if (steps > allowed - spent) {
            throw exceeded("might pass");
        }
        spend((long) steps);
    }

    public void spend(long steps) {
        spent += steps;
        if (spent > allowed) {
            throw exceeded("was cut off at");
        }
        if (stopped || (brief && spent > briefSteps)) {
            throw new Unfinished();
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
