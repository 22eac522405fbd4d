package io.quorate.sql.h2;

import org.h2.api.TableEngine;
import org.h2.command.ddl.CreateTableData;
import org.h2.table.Table;

/**
 * The hook through which H2 creates every table as an {@link DeterministicTable}. H2 loads this class by name. The database
 * is only in memory, so no file holds that name.
 */
public final class DeterministicTableEngine implements TableEngine {
    public DeterministicTableEngine() {}

    @Override
    public Table createTable(CreateTableData data) {
        // Table 0 is H2's own catalogue.
        return data.id == 0 ? data.session.getDatabase().getStore().createTable(data) : new DeterministicTable(data);
    }
}
