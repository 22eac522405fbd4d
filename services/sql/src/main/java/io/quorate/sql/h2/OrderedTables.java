package io.quorate.sql.h2;

import org.h2.api.TableEngine;
import org.h2.command.ddl.CreateTableData;
import org.h2.table.Table;

/** H2 makes every table through this class, which it finds by name. */
public final class OrderedTables implements TableEngine {
    public OrderedTables() {}

    @Override
    public Table createTable(CreateTableData data) {
        // The first is H2's own catalogue.
        return data.id == 0 ? data.session.getDatabase().getStore().createTable(data) : new OrderedTable(data);
    }
}
