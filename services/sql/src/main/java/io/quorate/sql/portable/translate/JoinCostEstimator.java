package io.quorate.sql.portable.translate;

import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.portable.translate.plan.ConstantPool;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.TableDefinition;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;

/** Bounds the rows that the FROM and WHERE of one SELECT can produce, and the steps that finding them is charged. */
final class JoinCostEstimator {
    /**
     * Visiting this many rows costs one step. The charge is discounted because a bound is a worst case, which few
     * statements come near.
     */
    private static final int VISITS_PER_STEP = 16;

    /**
     * For a lookup in one table through an index, this many rows cost one step, since it nearly always finds far fewer
     * than its worst case.
     */
    private static final int LOOKUP_VISITS_PER_STEP = 256;

    private static final int BYTES_PER_VISIT = 1024;
    private static final int CHARS_PER_VISIT = 2048;

    /**
     * The further steps for each row of a join that multiplies rows, since an engine may hold them all to sort them.
     */
    private static final int KEPT_STEPS = 8;

    /** A lookup that finds no more rows than this is brief. */
    private static final int FEW_ROWS = 10_000;

    private final ConstantPool constants;
    private final ColumnScope columnScope;
    private final List<FromTranslator.Member> members;
    private final List<List<JoinFanOut.Factor>> routes;
    private final boolean lookup;

    JoinCostEstimator(
            ConstantPool constants,
            ColumnScope columnScope,
            List<FromTranslator.Member> members,
            List<List<JoinFanOut.Factor>> routes) {
        this.constants = constants;
        this.columnScope = columnScope;
        this.members = members;
        this.routes = routes;
        this.lookup = members.size() == 1
                && !columnScope.isNested()
                && (isSingle() || !routes.get(0).get(0).matched().isEmpty());
    }

    /** Whether there is at most one row, whatever the tables hold. */
    boolean isSingle() {
        return routes.get(0).isEmpty();
    }

    /** Whether it reads one table or subquery, and no index helps to find the rows. */
    boolean isScan() {
        return members.size() == 1
                && !isSingle()
                && routes.get(0).get(0).matched().isEmpty();
    }

    /** The most stored bytes that it reads. Only a lone table gives a bound, since a join may read a row again and again. */
    double mostStoredBytes(CostBound.Sizes sizes) {
        TableDefinition table = members.size() == 1 ? members.get(0).table() : null;
        return table == null ? Double.POSITIVE_INFINITY : sizes.rows(table.name()) * sizes.bytesPerRow(table.name());
    }

    /**
     * Computes the bound. It leaves out the heap of the result itself, which {@link ResultMemoryEstimator} adds.
     *
     * @param chars the length of the SQL that is evaluated for each row
     * @param width the number of columns in the rows that are held, or 0 if the rows are only aggregated
     */
    CostBound bound(CostBound.Sizes sizes, int chars, int width) {
        double[] own = new double[members.size()];
        double allOwn = 0;
        double steps = 0;
        double bytes = 0;
        double heap = 0;
        for (int i = 0; i < own.length; i++) {
            TableDefinition table = members.get(i).table();
            if (table == null) {
                CostBound bound =
                        Objects.requireNonNull(members.get(i).rows()).estimate().of(sizes);
                own[i] = bound.rows();
                steps += bound.steps();
                heap += bound.bytes();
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
        if (lookup && sizes.judgesTime() && rows > FEW_ROWS && findsFew(sizes)) {
            rows = FEW_ROWS;
        }
        int visitsPerStep = lookup && !sizes.judgesTime() ? LOOKUP_VISITS_PER_STEP : VISITS_PER_STEP;
        double visits = (1 + chars / (double) CHARS_PER_VISIT) * (1 + bytes / BYTES_PER_VISIT);
        steps += rows * visits / visitsPerStep;
        if (width > 0 && rows > allOwn) {
            steps += rows * (KEPT_STEPS + width / 2.0 + bytes / StatementContext.BYTES_PER_STEP / KEPT_STEPS);
        }
        CostBound expressions = columnScope.cost(sizes, rows, visitsPerStep);
        return new CostBound(rows, steps + expressions.steps(), heap + expressions.bytes());
    }

    /** Asks the database whether a lookup by constants finds at most {@link #FEW_ROWS} rows. */
    private boolean findsFew(CostBound.Sizes sizes) {
        FromTranslator.Member member = members.get(0);
        StringJoiner where = new StringJoiner(" AND ", " WHERE ", "");
        for (TypedTerm column : member.columns(routes.get(0).get(0).matched())) {
            Optional<List<TypedTerm>> given = columnScope.equalities.stream()
                    .filter(pair -> pair.get(0).sql().equals(column.sql())
                            && pair.get(1).constant() != null)
                    .findFirst();
            if (given.isEmpty()) {
                return false;
            }
            where.add(column.sql() + " = " + given.get().get(1).sql());
        }
        return !sizes.hasRow(constants.resolve("SELECT 1 FROM "
                + DatabaseNames.quoted(Objects.requireNonNull(member.table()).name()) + " " + member.alias() + where
                + " OFFSET " + FEW_ROWS + " ROWS FETCH FIRST 1 ROWS ONLY"));
    }

    private double rows(double[] own, CostBound.Sizes sizes) {
        double least = Double.POSITIVE_INFINITY;
        for (List<JoinFanOut.Factor> route : routes) {
            double rows = 1;
            for (JoinFanOut.Factor factor : route) {
                TableDefinition table = members.get(factor.member()).table();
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
