package io.quorate.sql.h2;

import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.h2.translate.H2ExpressionTranslator;
import io.quorate.sql.syntax.SqlError;
import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.h2.table.TableFilter;
import org.jspecify.annotations.Nullable;

/**
 * One call into H2, with the session and the budget that it runs under. H2 passes nothing of the service's to tables
 * and functions, so they find the current call through a thread-local variable.
 *
 * <p>Code that runs beneath H2 must throw through {@link #stop} or {@link #check}. H2 wraps the exceptions that pass
 * through it and may swallow them, so the first reason is recorded here and thrown again when H2 returns.
 */
final class H2Call {
    /**
     * The most index costs that the planner may ask for. Planning has its own bound, because it is done once however
     * often a statement runs.
     */
    private static final long MAX_PLANNED_INDEXES = 20_000_000;

    /** H2 parses a subquery in FROM anew for each way of joining it, and so on for those within it. */
    private static final int MAX_PLANNED_TABLES = 3000;

    private static final int PLANNED_TABLE_STEPS = 100;
    private static final int PLANNED_INDEXES_PER_STEP = 4;

    /**
     * H2 follows a cascade by recursion. Without a limit, the stack would overflow at a different depth on each
     * replica.
     */
    private static final int MAX_CASCADE_DEPTH = 100;

    private static final ThreadLocal<@Nullable H2Call> CURRENT = new ThreadLocal<>();

    /** Work on H2. */
    interface Work<T extends @Nullable Object> {
        T run() throws SQLException;
    }

    final H2Session session;
    final StatementContext context;

    /** The steps for each row visited; 0 for the service's own work. */
    final int stepsPerRow;

    /** Whether the call changes the schema. H2 must then see its own indexes, and not their metered wrappers. */
    final boolean defines;

    /** How far the transaction had grown the database before this call. */
    StorageAccounting.Size growthBefore = StorageAccounting.Size.NONE;

    /** The heap of the new rows that an update has made, and has yet to hand to its table. */
    long pendingBytes;

    /** The counter behind {@link MeteredDeterministicFunctions#arrival}. */
    long arrivals;

    final StatementMemoryEstimate allocations;

    /** Counting the rows of a snapshot takes a pass over them, so it is done once. */
    final IdentityHashMap<MeteredIndex, Long> rowCounts = new IdentityHashMap<>();

    private ConnectionTimeZone zone;
    private final Set<TableFilter> plannedTables = Collections.newSetFromMap(new IdentityHashMap<>());
    private long plannedIndexes;
    private int cascadeDepth;
    private @Nullable RuntimeException stop;

    H2Call(H2Session session, StatementContext context, int stepsPerRow, boolean defines) {
        this.session = session;
        this.context = context;
        this.stepsPerRow = stepsPerRow;
        this.defines = defines;
        // H2 folds the constants of a definition, which a restore must give the same values.
        this.zone = defines ? ConnectionTimeZone.UTC : context.semantics().zone();
        this.allocations = new StatementMemoryEstimate(this);
    }

    static H2Call current() {
        return Objects.requireNonNull(CURRENT.get());
    }

    static ConnectionTimeZone zone() {
        H2Call call = CURRENT.get();
        return call == null ? ConnectionTimeZone.UTC : call.zone;
    }

    static boolean readsSnapshot() {
        H2Call call = CURRENT.get();
        return call != null && call.session.readsSnapshot();
    }

    static boolean isDefining() {
        H2Call call = CURRENT.get();
        return call == null || call.defines;
    }

    <T extends @Nullable Object> T execute(Work<T> work) {
        CURRENT.set(this);
        stop = null;
        growthBefore = session.account.growth();
        pendingBytes = 0;
        allocations.begin();
        try {
            T result = work.run();
            rethrow();
            return result;
        } catch (SQLException e) {
            rethrow();
            throw H2ErrorMapper.translate(e);
        } finally {
            CURRENT.remove();
        }
    }

    /**
     * Records why the call must end, unless an earlier reason is known, and returns the exception for the caller to
     * throw.
     */
    RuntimeException stop(RuntimeException reason) {
        if (stop == null) {
            stop = reason;
        }
        return reason;
    }

    void spend(long steps) {
        try {
            context.spend(steps);
            allocations.onSpent();
        } catch (RuntimeException e) {
            throw stop(e);
        }
    }

    void inUtc(Runnable work) {
        ConnectionTimeZone own = zone;
        zone = ConnectionTimeZone.UTC;
        try {
            work.run();
        } finally {
            zone = own;
        }
    }

    <T> T draw(Function<AgreedValueSource, T> draw) {
        return check(() -> draw.apply(context.draws()));
    }

    /** Runs the constraints on a changed row, which may change further rows. */
    void cascade(Runnable constraints) {
        if (cascadeDepth > MAX_CASCADE_DEPTH) {
            throw stop(SqlError.limit("the depth to which foreign keys cascade", MAX_CASCADE_DEPTH));
        }
        cascadeDepth++;
        try {
            constraints.run();
        } finally {
            cascadeDepth--;
        }
    }

    /** Runs code of the service's from within H2, so that any exception it throws ends the call. */
    <T extends @Nullable Object> T check(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw stop(e);
        }
    }

    /** Charges for one index cost that H2's planner asks for, and refuses a statement that is too complex to plan. */
    void plan(@Nullable TableFilter table) {
        // A table without a SELECT is the target of a change. Each cascade of a foreign key plans one, so those are not
        // counted.
        if (table != null && table.getSelect() != null && plannedTables.add(table)) {
            spend(PLANNED_TABLE_STEPS);
        }
        if (++plannedIndexes > MAX_PLANNED_INDEXES || plannedTables.size() > MAX_PLANNED_TABLES) {
            throw stop(H2ExpressionTranslator.tooComplex());
        }
        spend(stepsPerRow > 0 && plannedIndexes % PLANNED_INDEXES_PER_STEP == 0 ? 1 : 0);
    }

    private void rethrow() {
        if (stop != null) {
            throw stop;
        }
    }
}
