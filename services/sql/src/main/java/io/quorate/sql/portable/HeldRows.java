package io.quorate.sql.portable;

import io.quorate.sql.engine.WorkingMemory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the heap that an engine in this process takes for the rows and groups of one SELECT. It holds them all before it
 * gives the first.
 */
final class HeldRows {
    private static final int VALUE_BYTES = 48;
    private static final int DECIMAL_BYTES = 64;

    /** An entry in a set of distinct values. */
    private static final int ENTRY_BYTES = 64;

    private final Constants constants;
    private final Join join;
    private final Grouping grouping;
    private final List<Term> columns;

    /** FROM and WHERE, or null if they name an outer column, so that the rows cannot be counted beforehand. */
    private final @Nullable String from;

    /** The rows after which an engine stops, because an index gives them in their order. */
    private final double most;

    HeldRows(
            Constants constants, Join join, Grouping grouping, List<Term> columns, @Nullable String from, double most) {
        this.most = most;
        this.constants = constants;
        this.join = join;
        this.grouping = grouping;
        this.columns = columns;
        this.from = from;
    }

    /** The bound is that of finding the rows. */
    double bytes(Bound.Sizes sizes, Bound found) {
        boolean counts = sizes.countsRows() && from != null && found.rows() > 1;
        double rows = Math.min(most, counts ? count(sizes, "*", found, 0) : found.rows());
        // Tables outside the heap may be far larger than it, and their engines sort on disk.
        double held = sizes.areInHeap() ? rows : Math.max(0, rows - join.storedRows(sizes));
        double row = WorkingMemory.ROW_BYTES + bytes(columns, sizes);
        if (!grouping.isGrouped()) {
            return held * row;
        }
        double groups = grouping.keys().isEmpty() ? 1 : held;
        if (counts && groups > 1) {
            double combinations = 1;
            for (Term key : grouping.keys()) {
                combinations *=
                        1 + count(sizes, "DISTINCT " + key.sql(), found, held * (ENTRY_BYTES + bytes(key, sizes)));
            }
            groups = Math.min(groups, combinations);
        }
        double group = WorkingMemory.GROUP_BYTES
                + bytes(grouping.inputs(), sizes)
                + (double) WorkingMemory.GROUP_COLUMN_BYTES * grouping.inputs().size();
        double eachRow = ENTRY_BYTES * grouping.distinctArguments().size()
                + bytes(grouping.distinctArguments(), sizes)
                + (grouping.computesKeys() ? WorkingMemory.ROW_BYTES + bytes(grouping.inputs(), sizes) : 0);
        return groups * (row + group) + held * eachRow;
    }

    private double count(Bound.Sizes sizes, String what, Bound found, double bytes) {
        return sizes.count(
                constants.resolve("SELECT COUNT(" + what + ")" + from),
                new Bound(1, found.steps(), found.bytes() + bytes));
    }

    private static double bytes(List<Term> terms, Bound.Sizes sizes) {
        double bytes = 0;
        for (Term term : terms) {
            bytes += bytes(term, sizes);
        }
        return bytes;
    }

    /** A stored value is shared, and a computed one is new in each row. */
    private static double bytes(Term term, Bound.Sizes sizes) {
        if (term.isColumn()) {
            return WorkingMemory.COLUMN_BYTES;
        }
        boolean decimal =
                term.type().family() == Type.Family.EXACT && !term.type().isLong();
        return VALUE_BYTES
                + 2 * term.longest(sizes)
                + (decimal ? DECIMAL_BYTES + term.type().size() / 2.0 : 0);
    }
}
