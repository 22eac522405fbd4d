package io.quorate.jdbc.results;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.jdbc.session.RowCursor;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The driver's result set, which keeps the current row of a {@link RowCursor}. Its superclasses each implement one group
 * of JDBC's many methods: getters by index, getters by label, refused scrolling and refused updates.
 */
public final class QuorateResultSet extends ConvertingResultSet {
    /** The statement that made a result set. */
    public interface Owner {
        Statement statement();

        void onClosed(ResultSet results) throws SQLException;
    }

    private final List<ResultColumn> columns;
    private final @Nullable Owner owner;
    private final Map<String, Integer> labels = new HashMap<>();
    private volatile @Nullable RowCursor cursor;
    private @Nullable Object @Nullable [] row;

    /** The row after the current one, if a question about the position has already needed it. */
    private @Nullable Object @Nullable [] upcoming;

    private long rowsRead;
    private boolean wasNull;
    private int fetchSize;

    public QuorateResultSet(RowCursor cursor, @Nullable Owner owner) {
        this.columns = cursor.columns();
        this.cursor = cursor;
        this.owner = owner;
    }

    /** Rows in memory that belong to no statement. */
    public static ResultSet of(List<ResultColumn> columns, List<@Nullable Object[]> rows) {
        return new QuorateResultSet(RowCursor.of(columns, rows), null);
    }

    @Override
    public boolean next() throws SQLException {
        boolean more = hasUpcoming();
        row = upcoming;
        upcoming = null;
        rowsRead += more ? 1 : 0;
        return more;
    }

    @Override
    @Nullable
    Object value(int column) throws SQLException {
        open();
        int offset = JdbcErrors.offset(column, columns.size(), "column");
        if (row == null) {
            throw JdbcErrors.of(
                    JdbcErrors.NO_CURRENT_ROW,
                    "The result set is not on a row. Call next(), and check what it returns.");
        }
        wasNull = row[offset] == null;
        return row[offset];
    }

    @Override
    SqlType type(int column) throws SQLException {
        return columns.get(JdbcErrors.offset(column, columns.size(), "column")).type();
    }

    @Override
    public int findColumn(String label) throws SQLException {
        open();
        if (labels.isEmpty()) {
            for (Function<ResultColumn, String> naming :
                    List.<Function<ResultColumn, String>>of(ResultColumn::label, ResultColumn::name)) {
                for (int i = 0; i < columns.size(); i++) {
                    labels.putIfAbsent(naming.apply(columns.get(i)).toUpperCase(Locale.ROOT), i + 1);
                }
            }
        }
        Integer column = labels.get(label.toUpperCase(Locale.ROOT));
        if (column == null) {
            throw JdbcErrors.of(JdbcErrors.NO_COLUMN, "The result has no column " + label + ".");
        }
        return column;
    }

    @Override
    public boolean wasNull() throws SQLException {
        open();
        return wasNull;
    }

    @Override
    public ResultSetMetaData getMetaData() throws SQLException {
        return new ColumnsMetaData(open().columns());
    }

    @Override
    public boolean isBeforeFirst() throws SQLException {
        open();
        return rowsRead == 0 && hasUpcoming();
    }

    @Override
    public boolean isAfterLast() throws SQLException {
        return getRow() == 0 && rowsRead > 0;
    }

    @Override
    public boolean isFirst() throws SQLException {
        return getRow() == 1;
    }

    @Override
    public boolean isLast() throws SQLException {
        return getRow() > 0 && !hasUpcoming();
    }

    @Override
    public int getRow() throws SQLException {
        open();
        return row == null ? 0 : (int) Math.min(rowsRead, Integer.MAX_VALUE);
    }

    /**
     * Keeps the hint, and otherwise ignores it. Pages have a fixed size, because their digests must be the same on
     * every replica.
     */
    @Override
    public void setFetchSize(int rows) throws SQLException {
        open();
        JdbcErrors.requireNotNegative(rows, "fetch size");
        fetchSize = rows;
    }

    @Override
    public int getFetchSize() throws SQLException {
        open();
        return fetchSize;
    }

    @Override
    public @Nullable Statement getStatement() throws SQLException {
        open();
        return owner == null ? null : owner.statement();
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        open();
        return null;
    }

    @Override
    public void clearWarnings() throws SQLException {
        open();
    }

    @Override
    public boolean isClosed() throws SQLException {
        return cursor == null || (owner != null && owner.statement().isClosed());
    }

    @Override
    public void close() throws SQLException {
        if (cursor != null) {
            cursor = null;
            row = null;
            upcoming = null;
            if (owner != null) {
                owner.onClosed(this);
            }
        }
    }

    private boolean hasUpcoming() throws SQLException {
        RowCursor rows = open();
        if (upcoming == null) {
            upcoming = rows.next();
        }
        return upcoming != null;
    }

    private RowCursor open() throws SQLException {
        RowCursor rows = cursor;
        if (rows == null || isClosed()) {
            throw JdbcErrors.of(JdbcErrors.NO_CURRENT_ROW, "The result set is closed.");
        }
        return rows;
    }
}
