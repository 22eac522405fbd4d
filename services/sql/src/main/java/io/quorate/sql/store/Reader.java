package io.quorate.sql.store;

import io.quorate.LocalFailureException;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Session;
import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Bound;
import io.quorate.sql.portable.Conversions;
import io.quorate.sql.portable.Plan;
import io.quorate.sql.portable.Type;
import io.quorate.sql.syntax.SqlError;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one statement's queries on what its transaction sees, and charges for them beforehand. */
final class Reader {
    private static final int QUERY_STEPS = 20;
    private static final int MEASURED_ROWS_PER_STEP = 16;

    /** Past this, it is worth a look at the data to find a lower bound. */
    private static final long DOUBTFUL_STEPS = Context.STATEMENT_STEPS / 8;

    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);

    final PortableEngine engine;
    final Writes writes;
    final Context context;

    /** The length of the statement's text, or 0 for the service's own work. */
    final int statementChars;

    private final Lookahead lookahead;

    /** The heap of what the transaction has written, and of the rows that this statement holds. */
    private long heldBytes;

    Reader(PortableEngine engine, Writes writes, Lookahead lookahead, Context context, int statementChars) {
        this.statementChars = statementChars;
        this.lookahead = lookahead;
        this.engine = engine;
        this.writes = writes;
        this.context = context;
    }

    /** Gives the rows as the database holds them. */
    void run(Plans.Run run, Consumer<@Nullable Object[]> rows) {
        Plan plan = run.plan();
        Bound bound = plan.bound(new Sizes(false));
        if (bound.steps() > DOUBTFUL_STEPS) {
            bound = plan.bound(new Sizes(true));
        }
        context.afford(QUERY_STEPS + bound.steps());
        Bind statement = run.statement();
        List<@Nullable Object[]> foreseen = lookahead.take(run, statement);
        if (foreseen != null) {
            foreseen.forEach(rows);
            return;
        }
        Merged merged = engine.links.merged;
        Stored.Key key = plan.reads().size() == 1 ? run.key(plan.reads().get(0)) : null;
        @Nullable Object[] own = key == null ? null : writes.row(key);
        if (merged != null && key != null && own != null) {
            Stored table = engine.table(key.table());
            int[] copied = plan.copied();
            if (copied != null) {
                rows.accept(table.held(own, copied).toArray());
            } else {
                query(merged.onRow(statement, table, own), plan.types(), bound.rows(), rows);
            }
            return;
        }
        for (Plan.Read read : plan.reads()) {
            reveal(engine.table(read.table()), read.start(run.arguments()));
        }
        query(statement, plan.types(), bound.rows(), rows);
    }

    /** Asks ahead for what these runs will. A fault of the engine's is left for the run itself to meet. */
    void foresee(List<Plans.Run> runs) {
        try {
            lookahead.fetch(runs, new Sizes(false));
        } catch (SQLException e) {
            recover(e);
        }
    }

    /** How many rows have these values, counting no further than two. The caller charges. */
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
        query(new Bind(sql, table.types(places), values), List.of(), 2, row -> count[0]++);
        return count[0];
    }

    /** The whole rows that have these values, in the order of their key. */
    List<@Nullable Object[]> find(Stored table, int[] places, List<@Nullable Object> values) {
        context.spend(QUERY_STEPS);
        reveal(table, List.of());
        List<@Nullable Object[]> rows = new ArrayList<>();
        String sql = "SELECT " + table.list(table.all(), "", ", ") + " FROM " + table.name + table.where(places)
                + table.orderBy();
        query(
                new Bind(sql, table.types(places), values),
                table.types,
                (double) writes.rows(table),
                held -> rows.add(kept(table.types, held)));
        return rows;
    }

    void beginChange() {
        heldBytes = writes.written();
    }

    /** A row that the statement will hold until it ends. One from outside the heap must fit before the next is read. */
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

    void query(Bind query, List<Type> columns, double mostRows, Consumer<@Nullable Object[]> rows) {
        try {
            writes.link().query(query, columns, mostRows, rows);
        } catch (SQLException e) {
            recover(e);
            // Every replica with this engine meets it, so to stop would stop them all.
            LOG.warn("The database could not run {} (SQLState {})", query.sql(), e.getSQLState());
            LOG.debug("Its error", e);
            throw SqlError.engineFault();
        }
    }

    /** Returns only if the failure is a fault of the engine that a statement has provoked. */
    private void recover(SQLException failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Error || cause instanceof InterruptedException) {
                throw new LocalFailureException("The database failed with " + cause, failure);
            }
        }
        if (engine.links.vendor.isLocal(failure)) {
            throw engine.links.lost(failure);
        }
        engine.call(writes::withdraw);
        engine.requireIntact();
    }

    private void reveal(Stored table, List<@Nullable Object> start) {
        engine.call(() -> writes.reveal(table, start));
    }

    private final class Sizes implements Bound.Sizes {
        private final boolean measures;
        private final Map<List<Object>, Double> measured = new HashMap<>();

        private final Map<Bound.Figure, Double> figures = new HashMap<>();

        Sizes(boolean measures) {
            this.measures = measures;
        }

        @Override
        public double rows(String table) {
            return (double) writes.rows(engine.table(table));
        }

        @Override
        public double bytesPerRow(String table) {
            return (double) writes.bytes(engine.table(table)) / Math.max(1, rows(table));
        }

        @Override
        public double matches(String table, List<String> columns) {
            return measures
                    ? measured.computeIfAbsent(List.of(table, columns), key -> measure(engine.table(table), columns))
                    : rows(table);
        }

        @Override
        public double longest(String table, String column) {
            Stored stored = engine.table(table);
            return writes.longest(stored, stored.place(column));
        }

        @Override
        public double once(Bound.Figure figure) {
            Double known = figures.get(figure);
            if (known == null) {
                known = figure.of(this);
                figures.put(figure, known);
            }
            return known;
        }

        private double measure(Stored table, List<String> columns) {
            context.spend(QUERY_STEPS + writes.rows(table) / MEASURED_ROWS_PER_STEP);
            reveal(table, List.of());
            int[] places = table.places(columns);
            String sql = "SELECT MAX(n) FROM (SELECT COUNT(*) AS n FROM " + table.name + " WHERE "
                    + table.list(places, " IS NOT NULL", " AND ") + " GROUP BY " + table.list(places, "", ", ") + ") g";
            double[] most = {0};
            query(
                    new Bind(sql, List.of(), List.of()),
                    List.of(Type.BIGINT),
                    1,
                    row -> most[0] = row[0] instanceof Long count ? (double) count : 0);
            return most[0];
        }
    }
}
