package io.quorate.sql.snapshot;

import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.SqlError;
import java.util.HashSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The schema that queries on a snapshot see. A table that has been redefined since the snapshot was opened is left out,
 * so that no query can reach it, either directly or through a view.
 *
 * @param lost the names of the tables that are left out
 */
record SnapshotSchema(DatabaseSchema readable, Set<String> lost) {
    SnapshotSchema without(String table) {
        if (!readable.tables().containsKey(table)) {
            return this;
        }
        SortedMap<String, TableDefinition> tables = new TreeMap<>(readable.tables());
        tables.remove(table);
        Set<String> names = new HashSet<>(lost);
        names.add(table);
        return new SnapshotSchema(new DatabaseSchema(tables, readable.views(), readable.sequences()), names);
    }

    /** Whether a query has failed only because a table is left out, and so needs a newer snapshot. */
    boolean isForLostTable(SqlError error) {
        return lost.stream()
                .anyMatch(table -> DatabaseSchema.noTable(table).failure().equals(error.failure()));
    }
}
