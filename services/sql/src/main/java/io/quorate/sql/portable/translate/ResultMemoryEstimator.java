package io.quorate.sql.portable.translate;

import io.quorate.sql.engine.StatementMemory;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.ConstantPool;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the heap that an engine in this process needs for the rows and groups of one SELECT. Such an engine holds the
 * whole result before it returns the first row.
 */
final class ResultMemoryEstimator {
    private static final int VALUE_BYTES = 48;
    private static final int DECIMAL_BYTES = 64;

    /** An entry in a set of distinct values. */
    private static final int ENTRY_BYTES = 64;

    private final ConstantPool constants;
    private final JoinCostEstimator joinCost;
    private final GroupByTranslator grouping;
    private final List<TypedTerm> columns;
    private final List<TypedTerm> computed;
    private final long sharedBytes;

    /** FROM and WHERE, or null if they name an outer column, so that the rows cannot be counted beforehand. */
    private final @Nullable String from;

    /**
     * The number of rows after which an engine stops, because an index yields them in the wanted order. It is infinite
     * otherwise.
     */
    private final double most;

    /**
     * Whether the result is just the one stored row that a change is for, whose size was checked when it was written.
     */
    private final boolean holdsOneStoredRow;

    ResultMemoryEstimator(
            ConstantPool constants,
            JoinCostEstimator joinCost,
            GroupByTranslator grouping,
            List<TypedTerm> columns,
            @Nullable String from,
            double most,
            boolean holdsOneStoredRow) {
        this.most = most;
        this.holdsOneStoredRow = holdsOneStoredRow;
        this.constants = constants;
        this.joinCost = joinCost;
        this.grouping = grouping;
        this.columns = columns;
        this.computed = columns.stream().filter(term -> !term.isColumn()).toList();
        this.sharedBytes = StatementMemory.COLUMN_BYTES * (columns.size() - computed.size());
        this.from = from;
    }

    /**
     * The bytes of the result, given the bound of finding its rows. If the sizes ask for it, the rows and groups are
     * really counted.
     */
    double bytes(CostBound.Sizes sizes, CostBound found) {
        boolean counts = sizes.countsRows() && from != null && found.rows() > 1;
        double rows = Math.min(most, counts ? count(sizes, "*", found, 0) : found.rows());
        double groups = grouping.isGrouped() && grouping.keys().isEmpty() ? 1 : rows;
        if (counts && grouping.isGrouped() && groups > 1) {
            double combinations = 1;
            for (TypedTerm key : grouping.keys()) {
                double values = withStoredValues(sizes, shared -> rows * (ENTRY_BYTES + bytes(key, sizes, shared)));
                combinations *= 1 + count(sizes, "DISTINCT " + key.sql(), found, values);
            }
            groups = Math.min(groups, combinations);
        }
        double mostGroups = groups;
        return withStoredValues(sizes, shared -> bytes(rows, mostGroups, sizes, shared));
    }

    /**
     * An engine whose tables are in files holds its own copy of each value that it reads, and neither H2 nor HSQLDB moves a
     * result to disk for its bytes.
     *
     * @param bytes gives the bytes, according to whether stored values are shared with their table
     */
    private double withStoredValues(CostBound.Sizes sizes, ToDoubleFunction<Boolean> bytes) {
        double shared = bytes.applyAsDouble(true);
        return sizes.areInHeap() || holdsOneStoredRow
                ? shared
                : Math.min(bytes.applyAsDouble(false), shared + 2 * joinCost.mostStoredBytes(sizes));
    }

    private double bytes(double rows, double groups, CostBound.Sizes sizes, boolean shared) {
        double row = StatementMemory.ROW_BYTES
                + (shared ? sharedBytes + bytes(computed, sizes, true) : bytes(columns, sizes, false));
        if (!grouping.isGrouped()) {
            return rows * row;
        }
        double group = StatementMemory.GROUP_BYTES
                + bytes(grouping.inputs(), sizes, shared)
                + (double) StatementMemory.GROUP_COLUMN_BYTES
                        * grouping.inputs().size();
        double eachRow = ENTRY_BYTES * grouping.distinctArguments().size()
                + bytes(grouping.distinctArguments(), sizes, shared)
                + (grouping.computesKeys() ? StatementMemory.ROW_BYTES + bytes(grouping.inputs(), sizes, shared) : 0);
        return groups * (row + group) + rows * eachRow;
    }

    private double count(CostBound.Sizes sizes, String what, CostBound found, double bytes) {
        return sizes.count(
                constants.resolve("SELECT COUNT(" + what + ")" + from),
                new CostBound(1, found.steps(), found.bytes() + bytes));
    }

    private static double bytes(List<TypedTerm> terms, CostBound.Sizes sizes, boolean shared) {
        double bytes = 0;
        for (TypedTerm term : terms) {
            bytes += bytes(term, sizes, shared);
        }
        return bytes;
    }

    /**
     * The bytes of one value. A stored value that is shared with its table costs only a reference, whereas a computed
     * one is new in each row.
     */
    private static double bytes(TypedTerm term, CostBound.Sizes sizes, boolean shared) {
        if (shared && term.isColumn()) {
            return StatementMemory.COLUMN_BYTES;
        }
        boolean decimal = term.type().family() == PortableType.Family.EXACT
                && !term.type().isLong();
        return VALUE_BYTES
                + 2 * term.longest(sizes)
                + (decimal ? DECIMAL_BYTES + term.type().size() / 2.0 : 0);
    }
}
