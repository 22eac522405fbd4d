package io.quorate.sql.store;

import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Session;
import io.quorate.sql.h2.internals.CommittedRows;
import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Conversions;
import io.quorate.sql.portable.Plan;
import io.quorate.sql.portable.Type;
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
final class Reader implements VisibleRows {

    final PortableEngine engine;
    final Writes writes;
    final Context context;

    /** The length of the statement's text, or 0 for the service's own work. */
    final int statementChars;

    private final Lookahead lookahead;

    /** The heap of what the transaction has written, and of the rows that this statement holds. */
    private long heldBytes;

    /** The heap of what the transaction had written before this statement, and of the new rows that this has made. */
    private long madeBytes;

    Reader(PortableEngine engine, Writes writes, Lookahead lookahead, Context context, int statementChars) {
        this.statementChars = statementChars;
        this.lookahead = lookahead;
        this.engine = engine;
        this.writes = writes;
        this.context = context;
    }

    /** Admits and runs a plan, and passes on its rows in the form that the database holds. */
    void run(Plans.Run run, Consumer<@Nullable Object[]> rows) {
        Plan plan = run.plan();
        Extent extent = Admission.admit(run, this, context);
        Stored.Key key = plan.reads().size() == 1 ? run.key(plan.reads().get(0)) : null;
        if (key != null && plan.isByKeyAlone() && answersWithoutStatement(run, key, rows)) {
            return;
        }
        Bind statement = run.statement();
        List<@Nullable Object[]> foreseen = lookahead.take(run, statement);
        if (foreseen != null) {
            foreseen.forEach(rows);
            return;
        }
        Merged merged = engine.links.merged;
        @Nullable Object[] own = key == null ? null : writes.row(key);
        if (merged != null && key != null && own != null) {
            query(merged.onRow(statement, engine.table(key.table()), own), plan.types(), extent, rows);
            return;
        }
        for (Plan.Read read : plan.reads()) {
            reveal(engine.table(read.table()), read.start(run.arguments()));
        }
        query(statement, plan.types(), extent, rows);
    }

    /**
     * Prefetches the lookups among these runs. If one provokes a fault in the engine, that is ignored here, and is
     * reported when the statement really runs.
     */
    void foresee(List<Plans.Run> runs) {
        try {
            lookahead.fetch(runs, plan -> Admission.worstCase(plan, this));
        } catch (SQLException e) {
            engine.recover(e, writes);
        }
    }

    /** Counts the rows that have these values, but no further than two. The caller must charge for it. */
    int count(Stored table, int[] places, List<@Nullable Object> values) {
        boolean byKey = Arrays.equals(places, table.key);
        Boolean own = byKey ? writes.has(new Stored.Key(table.table.name(), values)) : null;
        if (own != null) {
            return own ? 1 : 0;
        }
        if (!byKey) {
            reveal(table, List.of());
        }
        int[] count = {0};
        String sql = "SELECT 1 FROM " + table.name + table.where(places) + " FETCH FIRST 2 ROWS ONLY";
        query(new Bind(sql, table.types(places), values), List.of(), Extent.SMALL, row -> count[0]++);
        return count[0];
    }

    /** The whole rows that have these values, in the order of their key. */
    List<@Nullable Object[]> find(Stored table, int[] places, List<@Nullable Object> values) {
        context.spend(Admission.QUERY_STEPS);
        reveal(table, List.of());
        List<@Nullable Object[]> rows = new ArrayList<>();
        String sql = "SELECT " + table.list(table.all(), "", ", ") + " FROM " + table.name + table.where(places)
                + table.orderBy();
        query(
                new Bind(sql, table.types(places), values),
                table.types,
                new Extent((double) writes.rows(table), table.rowLength()),
                held -> rows.add(kept(table.types, held)));
        return rows;
    }

    void beginChange() {
        heldBytes = writes.written();
        madeBytes = heldBytes;
    }

    /** Refuses a statement as soon as its new rows cannot fit, and not only once it has made them all. */
    void onMade(Stored table, @Nullable Object[] row) {
        if (context.isCorrected()) {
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
    Object[] kept(List<Type> types, @Nullable Object[] held) {
        long bytes = Stored.bytes(held);
        context.spend(1 + bytes / Context.BYTES_PER_STEP);
        if (!engine.memory().rowsInHeap()) {
            heldBytes += Session.LOCK_BYTES + 2 * bytes;
            engine.memory().requireRoomToHold(heldBytes);
        }
        return read(types, held);
    }

    static @Nullable Object[] read(List<Type> types, @Nullable Object[] held) {
        @Nullable Object[] row = new Object[types.size()];
        for (int i = 0; i < row.length; i++) {
            row[i] = Conversions.read(types.get(i), held[i]);
        }
        return row;
    }

    @Override
    public void query(Bind query, List<Type> columns, Extent extent, Consumer<@Nullable Object[]> rows) {
        engine.attempt(() -> writes.link().query(query, columns, extent, rows), writes);
    }

    @Override
    public void reveal(Stored table, List<@Nullable Object> start) {
        engine.attempt(() -> writes.reveal(table, start), writes);
    }

    @Override
    public Stored table(String name) {
        return engine.table(name);
    }

    @Override
    public long rows(Stored table) {
        return writes.rows(table);
    }

    @Override
    public long bytes(Stored table) {
        return writes.bytes(table);
    }

    @Override
    public int longest(Stored table, int column) {
        return writes.longest(table, column);
    }

    @Override
    public boolean areInHeap() {
        return engine.memory().rowsInHeap();
    }

    /**
     * Tries to answer a query that reads nothing but the row with this key. Returns false if the database must run it.
     */
    private boolean answersWithoutStatement(Plans.Run run, Stored.Key key, Consumer<@Nullable Object[]> rows) {
        Stored table = engine.table(key.table());
        int[] copied = run.plan().copied();
        if (writes.has(key) != null) {
            @Nullable Object[] own = writes.row(key);
            if (own != null && copied != null) {
                rows.accept(table.held(own, copied).toArray());
            }
            return own == null || copied != null;
        }
        CommittedRows committed = engine.links.committedRows;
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
                () -> writes.link().withBound(run.statement(), prepared -> {
                    computed[0] = CommittedRows.canCompute(prepared);
                    if (computed[0]) {
                        found.accept(committed.compute(
                                table.bareName, values, prepared, run.plan().heldClasses()));
                    }
                }),
                writes);
        return computed[0];
    }
}
