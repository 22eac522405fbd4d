package io.quorate.sql.portable.store.h2;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.h2.engine.SessionLocal;
import org.h2.index.Cursor;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueToObjectConverter;
import org.jspecify.annotations.Nullable;

/**
 * Writes single rows within a connection's open transaction by calling H2's tables directly, which is faster than a
 * statement. The portable dialect's tables have no default, trigger or constraint except their key, so a statement
 * would do nothing more.
 */
public final class DirectRowWriter {
    /** What happens to each row. */
    public enum Kind {
        INSERT,
        UPDATE,
        DELETE
    }

    /** One change to rows of a table, each of which gives a value for these columns. They include the key. */
    public record Write(Kind kind, String table, List<String> columns) {
        Column[] columnsOf(Table found) {
            Column[] all = new Column[columns.size()];
            Arrays.setAll(all, i -> found.getColumn(columns.get(i)));
            return all;
        }
    }

    private final SessionLocal session;
    private final String schema;

    public DirectRowWriter(Connection connection, String schema) {
        this.session = (SessionLocal) ((JdbcConnection) connection).getSession();
        this.schema = schema;
    }

    /** Returns how many of the rows it has written. It leaves out those that it cannot find. */
    public int write(Write write, List<List<@Nullable Object>> rows) throws SQLException {
        session.lock();
        try {
            session.startStatementWithinTransaction(null);
            Table table = session.getDatabase().getSchema(schema).getTableOrView(session, write.table());
            table.lock(session, Table.WRITE_LOCK);
            Column[] columns = write.columnsOf(table);
            int written = 0;
            for (List<@Nullable Object> values : rows) {
                written += write(write.kind(), table, columns, values) ? 1 : 0;
            }
            return written;
        } catch (RuntimeException e) {
            throw DbException.toSQLException(e);
        } finally {
            session.endStatement();
            session.unlock();
        }
    }

    /** A row with values in just these columns. */
    static Row given(SessionLocal session, Table table, Column[] columns, List<@Nullable Object> values) {
        Row given = table.getTemplateRow();
        for (int i = 0; i < columns.length; i++) {
            Value value = ValueToObjectConverter.objectToValue(session, values.get(i), Value.UNKNOWN);
            given.setValue(
                    columns[i].getColumnId(), value.convertForAssignTo(columns[i].getType(), session, columns[i]));
        }
        return given;
    }

    /** A copy of a row, with the given values in these columns. */
    static Row changed(Table table, Row old, Row given, Column[] columns) {
        Value[] values = old.getValueList().clone();
        for (Column column : columns) {
            values[column.getColumnId()] = given.getValue(column.getColumnId());
        }
        return table.createRow(values, SearchRow.MEMORY_CALCULATE);
    }

    private boolean write(Kind kind, Table table, Column[] columns, List<@Nullable Object> values) {
        Row given = given(session, table, columns, values);
        if (kind == Kind.INSERT) {
            table.addRow(session, given);
            return true;
        }
        Cursor found = table.getPrimaryKey().find(session, given, given, false);
        if (!found.next()) {
            return false;
        }
        Row old = found.get();
        if (kind == Kind.DELETE) {
            table.removeRow(session, old);
        } else {
            table.updateRow(session, old, changed(table, old, given, columns));
        }
        return true;
    }
}
