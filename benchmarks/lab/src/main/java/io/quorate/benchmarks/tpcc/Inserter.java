package io.quorate.benchmarks.tpcc;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Fills a table with statements of many rows, each a transaction, which is the quickest way that all engines share. */
final class Inserter {
    private static final int ROWS_PER_STATEMENT = 250;

    private final Session session;
    private final String table;
    private final List<Object> values = new ArrayList<>();
    private int rows;

    Inserter(Session session, String table) {
        this.session = session;
        this.table = table;
    }

    /** A list stands for several columns. */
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
