package io.quorate.sql.engine;

import io.quorate.sql.syntax.SqlError;

/** What one statement may draw and spend. Work is counted in steps, of which visiting a row is one, and never in time. */
public final class Context {
    public static final long STATEMENT_STEPS = 40_000_000;
    public static final int BYTES_PER_STEP = 8;

    private final Draws draws;
    private final long allowed;
    private long spent;

    public Context(Draws draws) {
        this(draws, STATEMENT_STEPS);
    }

    public Context(Draws draws, long allowed) {
        this.draws = draws;
        this.allowed = allowed;
    }

    /** For the service's own work on rows that were admitted before. */
    public static Context unbounded() {
        return new Context(Draws.PLACEHOLDERS, Long.MAX_VALUE);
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
        spent += (long) steps;
    }

    public void spend(long steps) {
        spent += steps;
        if (spent > allowed) {
            throw exceeded("was cut off at");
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
