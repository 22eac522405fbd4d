package io.quorate.benchmarks.tpcc.data;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Fills a table with INSERT statements of 250 rows, each in its own transaction. That is the fastest way that all
 * engines support.
 */
final class BulkInserter {
    private static final int ROWS_PER_STATEMENT = 250;

    private final TpccConnection session;
    private final String table;
    private final List<Object> values = new ArrayList<>();
    private int rows;

    BulkInserter(TpccConnection session, String table) {
        this.session = session;
        this.table = table;
    }

    /** Adds a row. An argument that is a list supplies several columns. */
    void add(Object... columns) throws SQLException {
        for (Object column : columns) {
            if (column instanceof List<?> several) {
                values.addAll(several);
            } else {
                values.add(column);
            }
        }
        if (++rows == ROWS_PER_STATEMENT) {
            flush();
        }
    }

    void flush() throws SQLException {
        if (rows == 0) {
            return;
        }
        String row = "(?" + ",?".repeat(values.size() / rows - 1) + ")";
        session.update("INSERT INTO " + table + " VALUES " + row + ("," + row).repeat(rows - 1), values.toArray());
        values.clear();
        rows = 0;
    }
}
