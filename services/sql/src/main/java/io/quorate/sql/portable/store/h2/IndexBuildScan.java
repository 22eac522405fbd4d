package io.quorate.sql.portable.store.h2;

import io.quorate.sql.h2.internals.ReadOnlyIndex;
import org.h2.command.query.AllColumnsForPlan;
import org.h2.engine.SessionLocal;
import org.h2.index.Cursor;
import org.h2.index.Index;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.result.SortOrder;
import org.h2.table.IndexColumn;
import org.h2.table.TableFilter;

/**
 * A table scan whose rows hold only the columns that a new index needs. H2 sorts thousands of rows at a time to build
 * an index, and whole long rows from its files would fill the heap.
 */
final class IndexBuildScan extends ReadOnlyIndex {
    private final Index scan;
    private final IndexColumn[] wanted;

    IndexBuildScan(Index scan, IndexColumn[] wanted) {
        super(scan, 0);
        this.scan = scan;
        this.wanted = wanted;
    }

    @Override
    public Cursor find(SessionLocal session, SearchRow first, SearchRow last, boolean reverse) {
        Cursor rows = scan.find(session, first, last, reverse);
        return new Cursor() {
            @Override
            public boolean next() {
                return rows.next();
            }

            @Override
            public boolean previous() {
                return rows.previous();
            }

            @Override
            public Row get() {
                Row whole = rows.get();
                Row part = table.getTemplateRow();
                part.setKey(whole.getKey());
                for (IndexColumn each : wanted) {
                    int place = each.column.getColumnId();
                    part.setValue(place, whole.getValue(place));
                }
                return part;
            }

            @Override
            public SearchRow getSearchRow() {
                return get();
            }
        };
    }

    @Override
    public long getRowCount(SessionLocal session) {
        return scan.getRowCount(session);
    }

    @Override
    public long getRowCountApproximation(SessionLocal session) {
        return scan.getRowCountApproximation(session);
    }

    /** No statement is ever planned with this index. */
    @Override
    public double getCost(
            SessionLocal session,
            int[] masks,
            TableFilter[] filters,
            int filter,
            SortOrder order,
            AllColumnsForPlan columns,
            boolean selects) {
        throw new UnsupportedOperationException();
    }
}
