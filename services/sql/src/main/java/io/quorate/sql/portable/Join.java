package io.quorate.sql.portable;

import io.quorate.sql.engine.Context;
import io.quorate.sql.schema.Table;
import java.util.List;
import java.util.Objects;

/** Bounds the rows and the work of one SELECT. */
final class Join {
    /** A bound is a worst case, which few statements come near. */
    private static final int VISITS_PER_STEP = 16;

    /** A lookup in one table by an index, which is nearly always far from its worst case. */
    private static final int LOOKUP_VISITS_PER_STEP = 256;

    private static final int BYTES_PER_VISIT = 1024;
    private static final int CHARS_PER_VISIT = 2048;

    /** A row that a join makes may be held, to be sorted. */
    private static final int KEPT_STEPS = 8;

    private final Frame frame;
    private final List<Sources.Member> members;
    private final List<List<Route.Factor>> routes;
    private final boolean lookup;

    Join(Frame frame, List<Sources.Member> members, List<List<Route.Factor>> routes) {
        this.frame = frame;
        this.members = members;
        this.routes = routes;
        this.lookup = members.size() == 1
                && !frame.isNested()
                && (isSingle() || !routes.get(0).get(0).matched().isEmpty());
    }

    /** Whether there is at most one row, whatever the tables hold. */
    boolean isSingle() {
        return routes.get(0).isEmpty();
    }

    /** The width is that of the rows that are held, or 0 if they are only aggregated. */
    Bound bound(Bound.Sizes sizes, int chars, int width) {
        double[] own = new double[members.size()];
        double allOwn = 0;
        double steps = 0;
        double bytes = 0;
        for (int i = 0; i < own.length; i++) {
            Table table = members.get(i).table();
            if (table == null) {
                Bound bound =
                        Objects.requireNonNull(members.get(i).rows()).estimate().of(sizes);
                own[i] = bound.rows();
                steps += bound.steps();
                bytes += members.get(i).columns().stream()
                        .mapToDouble(column -> column.longest(sizes))
                        .sum();
            } else {
                own[i] = sizes.rows(table.name());
                bytes += sizes.bytesPerRow(table.name());
            }
            allOwn += Math.max(1, own[i]);
        }
        double rows = rows(own, sizes);
        double visits = (1 + chars / (double) CHARS_PER_VISIT) * (1 + bytes / BYTES_PER_VISIT);
        steps += rows * visits / (lookup ? LOOKUP_VISITS_PER_STEP : VISITS_PER_STEP);
        if (width > 0 && rows > allOwn) {
            steps += rows * (KEPT_STEPS + width / 2.0 + bytes / Context.BYTES_PER_STEP / KEPT_STEPS);
        }
        return new Bound(rows, steps + frame.steps(sizes, rows, lookup ? LOOKUP_VISITS_PER_STEP : VISITS_PER_STEP));
    }

    private double rows(double[] own, Bound.Sizes sizes) {
        double least = Double.POSITIVE_INFINITY;
        for (List<Route.Factor> route : routes) {
            double rows = 1;
            for (Route.Factor factor : route) {
                Table table = members.get(factor.member()).table();
                rows *= Math.max(
                        1,
                        table == null || factor.matched().isEmpty()
                                ? own[factor.member()]
                                : sizes.matches(table.name(), factor.matched()));
            }
            least = Math.min(least, rows);
        }
        return least;
    }
}
