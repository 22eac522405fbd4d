package io.quorate.sql.h2.internals;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import org.h2.command.ddl.CreateTableData;
import org.h2.jdbc.JdbcResultSet;
import org.h2.mvstore.db.MVPrimaryIndex;
import org.h2.mvstore.db.MVTable;
import org.h2.result.DefaultRow;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.h2.value.VersionedValue;

/**
 * An in-memory H2 table that can gain and lose columns at its end in place. H2's own ALTER TABLE copies all rows and
 * indexes.
 */
public abstract class ResizableTable extends MVTable {
    private static final Field NULL_ROW = H2Reflection.field(Table.class, "nullRow");
    private static final Field ROW_VALUES = H2Reflection.field(DefaultRow.class, "data");

    protected ResizableTable(CreateTableData data) {
        super(data, data.session.getDatabase().getStore());
    }

    /** Makes a nullable column of a type that is given in SQL. */
    public static Column column(Connection connection, String name, String type) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery("SELECT CAST(NULL AS " + type + ")")) {
            return new Column(name, ((JdbcResultSet) result).getResult().getColumnType(0));
        }
    }

    /**
     * Gives each row a slot for each column, which is NULL if it is new. Its values and its entries in the indexes stay where
     * they are. No transaction may have written to the table, and no query may be reading it.
     */
    public void resize(Column[] columns) {
        int before = getColumns().length;
        if (columns.length == before) {
            return;
        }
        setColumns(columns);
        // H2 keeps the row that an outer join gives for no match, and would leave it at the old width.
        H2Reflection.set(NULL_ROW, this, null);
        MVPrimaryIndex rows = (MVPrimaryIndex) super.getIndexes().get(0);
        for (VersionedValue<SearchRow> versions : rows.getMVMap().values()) {
            Row row = (Row) versions.getCurrentValue();
            Value[] values = Arrays.copyOf(row.getValueList(), columns.length);
            Arrays.fill(values, Math.min(before, values.length), values.length, ValueNull.INSTANCE);
            H2Reflection.set(ROW_VALUES, row, values);
        }
    }
}
