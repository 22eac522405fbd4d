package io.quorate.sql.portable.store;

import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.store.database.MergedStatements;
import io.quorate.sql.portable.store.database.ResultSizeBound;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.store.h2.CommittedRowReader;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the queries of one statement on the rows that its transaction sees, and charges for them beforehand.
 *
 * <p>A lookup by key is answered without a statement where possible: from the transaction's own changes, from H2's
 * trees, or from a prefetched answer. Before any other query, the changes that it could see are sent to the database.
 * The charge is the same whichever way is taken.
 */
final class TransactionReader implements VisibleRows {

    final PortableEngine engine;
    final TransactionWrites writes;
    final StatementContext context;

    /** The length of the statement's text, or 0 for the service's own work. */
    final int statementChars;

    private final LookupPrefetcher prefetcher;

    /** The heap of what the transaction has written, and of the rows that this statement holds. */
    private long heldBytes;

    /** The heap of what the transaction had written before this statement, and of the new rows that this has made. */
    private long madeBytes;

    TransactionReader(
            PortableEngine engine,
            TransactionWrites writes,
            LookupPrefetcher prefetcher,
            StatementContext context,
            int statementChars) {
        this.statementChars = statementChars;
        this.prefetcher = prefetcher;
        this.engine = engine;
        this.writes = writes;
        this.context = context;
    }

    /** Admits and runs a plan, and passes on its rows in the form that the database holds. */
    void run(PlanCache.PlanWithArguments run, Consumer<@Nullable Object[]> rows) {
        QueryPlan plan = run.plan();
        ResultSizeBound resultSize = QueryAdmission.admit(run, this, context);
        StoredTable.Key key = plan.reads().size() == 1 ? run.key(plan.reads().get(0)) : null;
        if (key != null && plan.isByKeyAlone() && answersWithoutStatement(run, key, rows)) {
            return;
        }
        SqlWithValues statement = run.statement();
        List<@Nullable Object[]> foreseen = prefetcher.take(run, statement);
        if (foreseen != null) {
            foreseen.forEach(rows);
            return;
        }
        MergedStatements merged = engine.pool.merged;
        @Nullable Object[] own = key == null ? null : writes.row(key);
        if (merged != null && key != null && own != null) {
            query(merged.onRow(statement, engine.table(key.table()), own), plan.types(), resultSize, rows);
            return;
        }
        for (QueryPlan.Read read : plan.reads()) {
            flushChanges(engine.table(read.table()), read.start(run.arguments()));
        }
        query(statement, plan.types(), resultSize, rows);
    }

    /**
     * Prefetches the lookups among these runs. If one provokes a fault in the engine, that is ignored here, and is
     * reported when the statement really runs.
     */
    void foresee(List<PlanCache.PlanWithArguments> runs) {
        try {
            prefetcher.fetch(runs, plan -> QueryAdmission.worstCase(plan, this));
        } catch (SQLException e) {
            engine.recover(e, writes);
        }
    }

    /** Counts the rows that have these values, but no further than two. The caller must charge for it. */
    int count(StoredTable table, int[] places, List<@Nullable Object> values) {
        boolean byKey = Arrays.equals(places, table.key);
        Boolean own = byKey ? writes.has(new StoredTable.Key(table.table.name(), values)) : null;
        if (own != null) {
            return own ? 1 : 0;
        }
        if (!byKey) {
            flushChanges(table, List.of());
        }
        int[] count = {0};
        String sql = "SELECT 1 FROM " + table.name + table.where(places) + " FETCH FIRST 2 ROWS ONLY";
        query(new SqlWithValues(sql, table.types(places), values), List.of(), ResultSizeBound.SMALL, row -> count[0]++);
        return count[0];
    }

    /** The whole rows that have these values, in the order of their key. */
    List<@Nullable Object[]> find(StoredTable table, int[] places, List<@Nullable Object> values) {
        context.spend(QueryAdmission.QUERY_STEPS);
        flushChanges(table, List.of());
        List<@Nullable Object[]> rows = new ArrayList<>();
        String sql = "SELECT " + table.list(table.all(), "", ", ") + " FROM " + table.name + table.where(places)
                + table.orderBy();
        query(
                new SqlWithValues(sql, table.types(places), values),
                table.types,
                new ResultSizeBound((double) writes.rows(table), table.rowLength()),
                held -> rows.add(kept(table.types, held)));
        return rows;
    }

    void beginChange() {
        heldBytes = writes.written();
        madeBytes = heldBytes;
    }

    /** Refuses a statement as soon as its new rows cannot fit, and not only once it has made them all. */
    void onMade(StoredTable table, @Nullable Object[] row) {
        if (context.usesCurrentRules()) {
            madeBytes += table.heapBytes(row);
            engine.memory().requireRowFits(table.heapBytes(row));
            engine.memory().requireRoomToHold(madeBytes);
        }
    }

    /**
     * Charges for a row that the statement will hold until it ends, and converts it from the database's form. If the
     * tables are outside the heap, the row must fit in memory before the next is read.
     */
    @Nullable
    Object[] kept(List<PortableType> types, @Nullable Object[] held) {
        long bytes = StoredTable.bytes(held);
        context.spend(1 + bytes / StatementContext.BYTES_PER_STEP);
        if (!engine.memory().rowsInHeap()) {
            heldBytes += EngineSession.LOCK_BYTES + 2 * bytes;
            engine.memory().requireRoomToHold(heldBytes);
        }
        return read(types, held);
    }

    static @Nullable Object[] read(List<PortableType> types, @Nullable Object[] held) {
        @Nullable Object[] row = new Object[types.size()];
        for (int i = 0; i < row.length; i++) {
            row[i] = PortableConversions.read(types.get(i), held[i]);
        }
        return row;
    }

    @Override
    public void query(
            SqlWithValues query,
            List<PortableType> columns,
            ResultSizeBound resultSize,
            Consumer<@Nullable Object[]> rows) {
        engine.attempt(() -> writes.databaseConnection().query(query, columns, resultSize, rows), writes);
    }

    @Override
    public void flushChanges(StoredTable table, List<@Nullable Object> start) {
        engine.attempt(() -> writes.flushChanges(table, start), writes);
    }

    @Override
    public StoredTable table(String name) {
        return engine.table(name);
    }

    @Override
    public long rows(StoredTable table) {
        return writes.rows(table);
    }

    @Override
    public long bytes(StoredTable table) {
        return writes.bytes(table);
    }

    @Override
    public int longest(StoredTable table, int column) {
        return writes.longest(table, column);
    }

    @Override
    public boolean areInHeap() {
        return engine.memory().rowsInHeap();
    }

    /**
     * Tries to answer a query that reads nothing but the row with this key. Returns false if the database must run it.
     */
    private boolean answersWithoutStatement(
            PlanCache.PlanWithArguments run, StoredTable.Key key, Consumer<@Nullable Object[]> rows) {
        StoredTable table = engine.table(key.table());
        int[] copied = run.plan().copied();
        if (writes.has(key) != null) {
            @Nullable Object[] own = writes.row(key);
            if (own != null && copied != null) {
                rows.accept(table.held(own, copied).toArray());
            }
            return own == null || copied != null;
        }
        CommittedRowReader committed = engine.pool.committedRows;
        if (committed == null) {
            return false;
        }
        List<@Nullable Object> values = run.plan().reads().get(0).start(run.arguments());
        Consumer<@Nullable Object @Nullable []> found = row -> {
            if (row != null) {
                rows.accept(row);
            }
        };
        if (copied != null) {
            engine.call(() -> found.accept(committed.copy(table.bareName, values, copied)));
            return true;
        }
        boolean[] computed = {false};
        engine.attempt(
                () -> writes.databaseConnection().withBound(run.statement(), prepared -> {
                    computed[0] = CommittedRowReader.canCompute(prepared);
                    if (computed[0]) {
                        found.accept(committed.compute(
                                table.bareName, values, prepared, run.plan().heldClasses()));
                    }
                }),
                writes);
        return computed[0];
    }
}
