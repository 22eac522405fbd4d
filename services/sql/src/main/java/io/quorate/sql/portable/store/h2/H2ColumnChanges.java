package io.quorate.sql.portable.store.h2;

import io.quorate.sql.h2.internals.ResizableTable;
import io.quorate.sql.syntax.SqlToken;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.h2.engine.SessionLocal;
import org.h2.index.Index;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.db.MVSecondaryIndex;
import org.h2.table.Column;

/**
 * Adds a column to a table of the portable dialect on H2, or removes the last one again. H2's own ALTER TABLE cannot be
 * used: it holds thousands of rows in the heap however long they are, and the copy of the table that it makes is not a
 * {@link PortableH2Table}.
 */
public final class H2ColumnChanges {
    /** The name of the temporary copy of a table in files. A crash can leave the copy behind. */
    public static final String COPY = "$copy";

    private final Connection connection;
    private final PortableH2Table table;

    public H2ColumnChanges(Connection connection, String schema, String table) {
        SessionLocal session = (SessionLocal) ((JdbcConnection) connection).getSession();
        this.connection = connection;
        this.table = (PortableH2Table) session.getDatabase().getSchema(schema).getTableOrView(session, table);
    }

    public void add(String name, String type) throws SQLException {
        Column[] columns = Arrays.copyOf(table.getColumns(), table.getColumns().length + 1);
        columns[columns.length - 1] = ResizableTable.column(connection, name, type);
        changeTo(columns);
    }

    public void dropLast() throws SQLException {
        changeTo(Arrays.copyOf(table.getColumns(), table.getColumns().length - 1));
    }

    private void changeTo(Column[] columns) throws SQLException {
        if (table.getDatabase().isPersistent()) {
            replaceByCopy(columns);
        } else {
            table.resize(columns);
        }
    }

    /**
     * Copies the table, because a row in H2's files does not record how many values it has. DIRECT makes H2 copy one
     * row at a time.
     */
    private void replaceByCopy(Column[] columns) throws SQLException {
        String name = SqlToken.quoted(table.getName());
        String copy = SqlToken.quoted(COPY);
        String kept = names(Arrays.copyOf(columns, Math.min(columns.length, table.getColumns().length)));
        Index key = table.getPrimaryKey();
        String definitions = Stream.of(columns).map(Column::getCreateSQL).collect(Collectors.joining(", "));
        List<String> steps = new ArrayList<>(List.of(
                "DROP TABLE IF EXISTS " + copy,
                PortableTableEngine.creation(copy, definitions + ", PRIMARY KEY (" + names(key.getColumns()) + ")"),
                "INSERT INTO " + copy + " (" + kept + ") DIRECT SELECT " + kept + " FROM " + name,
                "DROP TABLE " + name,
                "ALTER TABLE " + copy + " RENAME TO " + name));
        for (Index index : table.getIndexes()) {
            if (index instanceof MVSecondaryIndex && !index.equals(key)) {
                steps.add(index.getCreateSQL());
            }
        }
        try (Statement statement = connection.createStatement()) {
            for (String step : steps) {
                statement.execute(step);
            }
        }
    }

    private static String names(Column[] columns) {
        return Stream.of(columns)
                .map(column -> SqlToken.quoted(column.getName()))
                .collect(Collectors.joining(", "));
    }
}
