package io.quorate.sql.store;

import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Unfinished;
import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Bound;
import io.quorate.sql.portable.Plan;
import io.quorate.sql.portable.Question;
import io.quorate.sql.portable.Type;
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
final class Admission {
    static final int QUERY_STEPS = 20;
    private static final int MEASURED_ROWS_PER_STEP = 16;

    /** Above this many steps, it is worth querying the data for a tighter bound. */
    private static final long DOUBTFUL_STEPS = Context.STATEMENT_STEPS / 8;

    /**
     * The most steps of a query that must be brief. That is some tens of thousands of rows, which take an engine some
     * milliseconds.
     */
    private static final int BRIEF_STEPS = 4000;

    /** An index lookup is charged this many times less than a scan of as many rows. */
    private static final int LOOKUP_SHARE = 16;

    /** How closely a bound looks at the data. */
    private enum Look {
        SIZES,
        TIME,
        COMMONEST_VALUES,
        ROW_COUNTS
    }

    private final VisibleRows visible;
    private final Context context;
    private final Plans.Run run;
    private final Map<List<Object>, Double> measured = new HashMap<>();
    private final Map<Bound.Figure, Double> figures = new HashMap<>();

    private Admission(VisibleRows visible, Context context, Plans.Run run) {
        this.visible = visible;
        this.context = context;
        this.run = run;
    }

    /** Charges for a query or refuses it, and returns a bound on the size of its result. */
    static Extent admit(Plans.Run run, VisibleRows visible, Context context) {
        return new Admission(visible, context, run).admit();
    }

    /** A query's bound by the sizes of its tables alone. */
    static Bound worstCase(Plan plan, VisibleRows visible) {
        return plan.bound(new Admission(visible, Context.unbounded(), new Plans.Run(plan, null)).new Sizes(Look.SIZES));
    }

    private Extent admit() {
        Plan plan = run.plan();
        Sizes sizes = new Sizes(Look.SIZES);
        Bound bound = plan.bound(sizes);
        if (context.mustBeBrief()
                && bound.steps() * LOOKUP_SHARE > BRIEF_STEPS
                && plan.bound(new Sizes(Look.TIME)).steps() > BRIEF_STEPS) {
            throw new Unfinished();
        }
        if (bound.steps() > DOUBTFUL_STEPS) {
            bound = plan.bound(new Sizes(Look.COMMONEST_VALUES));
        }
        context.afford(QUERY_STEPS + bound.steps());
        if (!context.memory().hasRoom(bound.bytes())) {
            bound = plan.bound(new Sizes(Look.ROW_COUNTS));
        }
        context.memory().requireRoom(bound.bytes());
        // A database server sends a value again for each column that names it, so one row of the result must fit too.
        // The part that comes from one stored row is always allowed.
        double rowLength = plan.rowLength(sizes);
        boolean fits = context.memory().hasRoom(Character.BYTES * rowLength);
        context.memory().requireRoom(Character.BYTES * (fits ? rowLength : rowLength - plan.storedRowLength(sizes)));
        Question zeroDivisors = plan.zeroDivisors();
        if (zeroDivisors != null && sizes.hasRow(zeroDivisors)) {
            throw new SqlError("22012", "Division by zero.");
        }
        return new Extent(bound.rows(), rowLength);
    }

    private void ask(Question question, List<Type> columns, Consumer<@Nullable Object[]> rows) {
        run.plan().reads().forEach(read -> visible.reveal(visible.table(read.table()), List.of()));
        visible.query(question.bind(run.arguments()), columns, Extent.SMALL, rows);
    }

    /** The largest number of rows that share the same values in these columns. */
    private double commonest(Stored table, List<String> columns) {
        context.spend(QUERY_STEPS + visible.rows(table) / MEASURED_ROWS_PER_STEP);
        visible.reveal(table, List.of());
        int[] places = table.places(columns);
        String sql = "SELECT MAX(\"$n\") FROM (SELECT COUNT(*) AS \"$n\" FROM " + table.name + " WHERE "
                + table.list(places, " IS NOT NULL", " AND ") + " GROUP BY " + table.list(places, "", ", ") + ") g";
        double[] most = {0};
        visible.query(
                Bind.of(sql),
                List.of(Type.BIGINT),
                Extent.SMALL,
                row -> most[0] = row[0] instanceof Long count ? (double) count : 0);
        return most[0];
    }

    private final class Sizes implements Bound.Sizes {
        private final Look look;

        Sizes(Look look) {
            this.look = look;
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
            return look == Look.COMMONEST_VALUES || look == Look.ROW_COUNTS
                    ? measured.computeIfAbsent(List.of(table, columns), key -> commonest(visible.table(table), columns))
                    : rows(table);
        }

        @Override
        public double longest(String table, String column) {
            Stored stored = visible.table(table);
            return visible.longest(stored, stored.place(column));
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

        @Override
        public boolean countsRows() {
            return look == Look.ROW_COUNTS;
        }

        @Override
        public double count(Question query, Bound bound) {
            context.afford(QUERY_STEPS + bound.steps());
            context.memory().requireRoom(bound.bytes());
            double[] count = {0};
            ask(query, List.of(Type.BIGINT), row -> count[0] = (double) (Long) Objects.requireNonNull(row[0]));
            return count[0];
        }

        @Override
        public boolean judgesTime() {
            return look == Look.TIME;
        }

        @Override
        public boolean hasRow(Question query) {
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
