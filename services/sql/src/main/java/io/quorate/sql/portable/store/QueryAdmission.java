package io.quorate.sql.portable.store;

import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.store.database.ResultSizeBound;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.portable.translate.plan.SqlTemplate;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import io.quorate.sql.syntax.SqlError;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a query may run, and charges for it. Different engines cannot be stopped at the same row, so
 * everything that can fail is settled beforehand: the query's steps, its memory, and whether it divides by zero.
 *
 * <p>It starts with a bound from the sizes of the tables. If that is high, it queries the data for a tighter one before
 * it refuses.
 */
final class QueryAdmission {
    static final int QUERY_STEPS = 20;
    private static final int MEASURED_ROWS_PER_STEP = 16;

    /** Above this many steps, it is worth querying the data for a tighter bound. */
    private static final long DOUBTFUL_STEPS = StatementContext.STATEMENT_STEPS / 8;

    /**
     * The most steps of a query that must be brief. That is some tens of thousands of rows, which take an engine some
     * milliseconds.
     */
    private static final int BRIEF_STEPS = 4000;

    /** An index lookup is charged this many times less than a scan of as many rows. */
    private static final int LOOKUP_SHARE = 16;

    /** How closely a bound looks at the data. */
    private enum Precision {
        SIZES,
        TIME,
        COMMONEST_VALUES,
        ROW_COUNTS
    }

    private final VisibleRows visible;
    private final StatementContext context;
    private final PlanCache.PlanWithArguments run;
    private final Map<List<Object>, Double> measured = new HashMap<>();
    private final Map<CostBound.Figure, Double> figures = new HashMap<>();

    private QueryAdmission(VisibleRows visible, StatementContext context, PlanCache.PlanWithArguments run) {
        this.visible = visible;
        this.context = context;
        this.run = run;
    }

    /** Charges for a query or refuses it, and returns a bound on the size of its result. */
    static ResultSizeBound admit(PlanCache.PlanWithArguments run, VisibleRows visible, StatementContext context) {
        return new QueryAdmission(visible, context, run).admit();
    }

    /** A query's bound by the sizes of its tables alone. */
    static CostBound worstCase(QueryPlan plan, VisibleRows visible) {
        return plan.bound(
                new QueryAdmission(visible, StatementContext.unbounded(), new PlanCache.PlanWithArguments(plan, null))
                .new Sizes(Precision.SIZES));
    }

    private ResultSizeBound admit() {
        QueryPlan plan = run.plan();
        Sizes sizes = new Sizes(Precision.SIZES);
        CostBound bound = plan.bound(sizes);
        if (context.mustBeBrief()
                && bound.steps() * LOOKUP_SHARE > BRIEF_STEPS
                && plan.bound(new Sizes(Precision.TIME)).steps() > BRIEF_STEPS) {
            throw new QueryStoppedException();
        }
        if (bound.steps() > DOUBTFUL_STEPS) {
            bound = plan.bound(new Sizes(Precision.COMMONEST_VALUES));
        }
        context.afford(QUERY_STEPS + bound.steps());
        if (!context.memory().hasRoom(bound.bytes())) {
            bound = plan.bound(new Sizes(Precision.ROW_COUNTS));
        }
        context.memory().requireRoom(bound.bytes());
        // A database server sends a value again for each column that names it, so one row of the result must fit too.
        // The part that comes from one stored row is always allowed.
        double rowLength = plan.rowLength(sizes);
        boolean fits = context.memory().hasRoom(Character.BYTES * rowLength);
        context.memory().requireRoom(Character.BYTES * (fits ? rowLength : rowLength - plan.storedRowLength(sizes)));
        SqlTemplate zeroDivisors = plan.zeroDivisors();
        if (zeroDivisors != null && sizes.hasRow(zeroDivisors)) {
            throw new SqlError("22012", "Division by zero.");
        }
        return new ResultSizeBound(bound.rows(), rowLength);
    }

    private void ask(SqlTemplate template, List<PortableType> columns, Consumer<@Nullable Object[]> rows) {
        run.plan().reads().forEach(read -> visible.flushChanges(visible.table(read.table()), List.of()));
        visible.query(template.bind(run.arguments()), columns, ResultSizeBound.SMALL, rows);
    }

    /** The largest number of rows that share the same values in these columns. */
    private double commonest(StoredTable table, List<String> columns) {
        context.spend(QUERY_STEPS + visible.rows(table) / MEASURED_ROWS_PER_STEP);
        visible.flushChanges(table, List.of());
        int[] places = table.places(columns);
        String sql = "SELECT MAX(\"$n\") FROM (SELECT COUNT(*) AS \"$n\" FROM " + table.name + " WHERE "
                + table.list(places, " IS NOT NULL", " AND ") + " GROUP BY " + table.list(places, "", ", ") + ") g";
        double[] most = {0};
        visible.query(
                SqlWithValues.of(sql),
                List.of(PortableType.BIGINT),
                ResultSizeBound.SMALL,
                row -> most[0] = row[0] instanceof Long count ? (double) count : 0);
        return most[0];
    }

    private final class Sizes implements CostBound.Sizes {
        private final Precision precision;

        Sizes(Precision precision) {
            this.precision = precision;
        }

        @Override
        public double rows(String table) {
            return (double) visible.rows(visible.table(table));
        }

        @Override
        public double bytesPerRow(String table) {
            return (double) visible.bytes(visible.table(table)) / Math.max(1, rows(table));
        }

        @Override
        public double matches(String table, List<String> columns) {
            return precision == Precision.COMMONEST_VALUES || precision == Precision.ROW_COUNTS
                    ? measured.computeIfAbsent(List.of(table, columns), key -> commonest(visible.table(table), columns))
                    : rows(table);
        }

        @Override
        public double longest(String table, String column) {
            StoredTable stored = visible.table(table);
            return visible.longest(stored, stored.place(column));
        }

        @Override
        public double once(CostBound.Figure figure) {
            Double known = figures.get(figure);
            if (known == null) {
                known = figure.of(this);
                figures.put(figure, known);
            }
            return known;
        }

        @Override
        public boolean countsRows() {
            return precision == Precision.ROW_COUNTS;
        }

        @Override
        public double count(SqlTemplate query, CostBound bound) {
            context.afford(QUERY_STEPS + bound.steps());
            context.memory().requireRoom(bound.bytes());
            double[] count = {0};
            ask(query, List.of(PortableType.BIGINT), row -> count[0] = (double) (Long) Objects.requireNonNull(row[0]));
            return count[0];
        }

        @Override
        public boolean judgesTime() {
            return precision == Precision.TIME;
        }

        @Override
        public boolean hasRow(SqlTemplate query) {
            boolean[] found = {false};
            ask(query, List.of(), row -> found[0] = true);
            return found[0];
        }

        @Override
        public boolean areInHeap() {
            return visible.areInHeap();
        }
    }
}
