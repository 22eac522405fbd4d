package io.quorate.sql.h2;

import io.quorate.sql.h2.internals.H2Reflection;
import io.quorate.sql.h2.internals.ReadOnlyIndex;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.h2.command.query.AllColumnsForPlan;
import org.h2.engine.SessionLocal;
import org.h2.expression.condition.Comparison;
import org.h2.index.Cursor;
import org.h2.index.Index;
import org.h2.index.IndexCondition;
import org.h2.mvstore.db.MVSecondaryIndex;
import org.h2.result.Row;
import org.h2.result.RowFactory;
import org.h2.result.SearchRow;
import org.h2.result.SortOrder;
import org.h2.table.Column;
import org.h2.table.TableFilter;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * The wrapper through which statements see an index. It charges steps for each row that it yields, and it gives the
 * planner costs that ignore the table's real size. H2's row counts include other sessions' uncommitted changes, so
 * plans based on them would differ between replicas.
 */
final class MeteredIndex extends ReadOnlyIndex {
    static final long ASSUMED_ROWS = 10_000;

    /**
     * The cost of a search by a whole unique key, which is below that of any other. Knowing nothing of the values, H2 would prefer
     * an index that holds all the wanted columns, even if it shares only the start of the key and so gives thousands of rows.
     */
    private static final long ONE_ROW_COST = 3;

    private static final Field CONDITIONS = H2Reflection.field(TableFilter.class, "indexConditions");

    private final Index shown;
    private final Index read;

    /**
     * Whether a column has a time zone. An index entry keeps its first zone when the row changes to an equal time in
     * another, so values must be read from the row.
     */
    private final boolean zoned;

    /**
     * Whether the table has gained columns since the index was made. Its entries cannot be asked for those, so values
     * must be read from the row.
     */
    private final boolean narrow;

    /**
     * Describes itself to H2 as {@code shown}, and takes its rows from {@code read}. The two differ only for a table
     * scan, which reads the table's key so that its order is fixed.
     */
    MeteredIndex(Index shown, Index read) {
        super(shown, shown.getUniqueColumnCount());
        this.shown = shown;
        this.read = read;
        this.narrow = read instanceof MVSecondaryIndex
                && read.getRowFactory().getColumnCount() < read.getTable().getColumns().length;
        this.zoned = Stream.of(read.getColumns())
                .map(column -> column.getType().getValueType())
                .anyMatch(type -> type == Value.TIMESTAMP_TZ || type == Value.TIME_TZ);
    }

    @Override
    public Cursor find(SessionLocal session, SearchRow first, SearchRow last, boolean reverse) {
        boolean scans = getIndexType().isScan();
        H2Call call = H2Call.current();
        SearchRow from = scans ? null : ZonedSearchBounds.plain(read, first, !reverse);
        SearchRow to = scans ? null : ZonedSearchBounds.plain(read, last, reverse);
        SearchRow wideFrom = call.context.usesCurrentRules() ? CharSearchBounds.widened(read, from, !reverse) : from;
        SearchRow wideTo = call.context.usesCurrentRules() ? CharSearchBounds.widened(read, to, reverse) : to;
        @SuppressWarnings("ReferenceEquality")
        boolean widened = wideFrom != from || wideTo != to;
        Cursor rows = read.find(session, wideFrom, wideTo, reverse);
        long temporaries = call.allocations.temporaryBytes();
        boolean whole = scans || zoned || narrow;
        return new Cursor() {
            @Override
            public boolean next() {
                boolean found;
                do {
                    call.spend(call.stepsPerRow);
                    call.allocations.freeTemporaries(temporaries);
                    found = rows.next();
                    // Skip the extra rows of a widened search. H2 searches once for each value of a subquery under IN,
                    // so they would be returned twice.
                } while (found && widened && !isWithin(rows.getSearchRow(), reverse ? to : from, reverse ? from : to));
                return found;
            }

            @Override
            public boolean previous() {
                throw new UnsupportedOperationException();
            }

            @Override
            public Row get() {
                return rows.get();
            }

            @Override
            public SearchRow getSearchRow() {
                return whole ? rows.get() : rows.getSearchRow();
            }
        };
    }

    private boolean isWithin(SearchRow entry, @Nullable SearchRow start, @Nullable SearchRow end) {
        return (start == null || read.compareRows(entry, start) >= 0)
                && (end == null || read.compareRows(entry, end) <= 0);
    }

    @Override
    public double getCost(
            SessionLocal session,
            int[] masks,
            TableFilter[] filters,
            int filter,
            SortOrder order,
            AllColumnsForPlan columns,
            boolean selects) {
        H2Call.current().plan(filters == null ? null : filters[filter]);
        if (masks != null && filters != null && H2Call.current().context.usesCurrentRules()) {
            CharSearchBounds.dropLists(conditions(filters[filter]), masks);
        }
        boolean holdsRows = !(shown instanceof MVSecondaryIndex);
        long cost = getCostRangeIndex(masks, ASSUMED_ROWS, filters, filter, order, holdsRows, columns, selects);
        return 10.0
                * (H2Call.current().context.usesCurrentRules()
                                && masks != null
                                && filters != null
                                && findsOneRow(filters[filter])
                        ? Math.min(cost, ONE_ROW_COST)
                        : cost);
    }

    /**
     * Whether every column of the unique key is compared with "=". H2's own masks cannot tell, since they count IN and
     * IS NULL as equalities.
     */
    private boolean findsOneRow(TableFilter table) {
        List<IndexCondition> conditions = conditions(table);
        for (int i = 0; i < getUniqueColumnCount(); i++) {
            if (!hasEquality(conditions, columns[i])) {
                return false;
            }
        }
        return getUniqueColumnCount() > 0;
    }

    @SuppressWarnings({"unchecked", "NonApiType"})
    private static ArrayList<IndexCondition> conditions(TableFilter table) {
        return (ArrayList<IndexCondition>) Objects.requireNonNull(H2Reflection.get(CONDITIONS, table));
    }

    private static boolean hasEquality(List<IndexCondition> conditions, Column column) {
        for (IndexCondition condition : conditions) {
            if (condition.getCompareType() == Comparison.EQUAL
                    && column.equals(condition.getColumn())
                    && condition.isEvaluatable()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public long getRowCountApproximation(SessionLocal session) {
        return ASSUMED_ROWS;
    }

    @Override
    public long getRowCount(SessionLocal session) {
        return H2Call.readsSnapshot()
                ? H2Call.current().rowCounts.computeIfAbsent(this, index -> read.getRowCount(session))
                : read.getRowCount(session);
    }

    @Override
    public boolean canGetFirstOrLast() {
        return !zoned && shown.canGetFirstOrLast();
    }

    @Override
    public Cursor findFirstOrLast(SessionLocal session, boolean first) {
        return shown.findFirstOrLast(session, first);
    }

    @Override
    public int getColumnIndex(Column column) {
        return shown.getColumnIndex(column);
    }

    @Override
    public boolean isFirstColumn(Column column) {
        return shown.isFirstColumn(column);
    }

    @Override
    public boolean isRowIdIndex() {
        return read.isRowIdIndex();
    }

    @Override
    public RowFactory getRowFactory() {
        return shown.getRowFactory();
    }

    @Override
    public String getCreateSQL() {
        return shown.getCreateSQL();
    }

    @Override
    public String getPlanSQL() {
        return shown.getPlanSQL();
    }
}
