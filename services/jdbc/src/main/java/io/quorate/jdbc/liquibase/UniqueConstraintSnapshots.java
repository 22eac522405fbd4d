package io.quorate.jdbc.liquibase;

import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import liquibase.database.Database;
import liquibase.database.jvm.JdbcConnection;
import liquibase.exception.DatabaseException;
import liquibase.snapshot.CachedRow;
import liquibase.snapshot.DatabaseSnapshot;
import liquibase.snapshot.SnapshotGenerator;
import liquibase.snapshot.jvm.UniqueConstraintSnapshotGenerator;
import liquibase.structure.DatabaseObject;
import liquibase.structure.core.Relation;
import liquibase.structure.core.Schema;
import liquibase.structure.core.Table;
import liquibase.structure.core.UniqueConstraint;
import org.jspecify.annotations.Nullable;

/**
 * Lists the unique constraints for Liquibase, since the service does not offer H2's INFORMATION_SCHEMA. They are taken
 * to be the unique indexes other than the primary key's.
 */
@SuppressWarnings({"unchecked", "rawtypes"}) // Liquibase's own signatures need both.
public final class UniqueConstraintSnapshots extends UniqueConstraintSnapshotGenerator {
    private static final String NAME = "CONSTRAINT_NAME";

    @Override
    public int getPriority(Class<? extends DatabaseObject> type, Database database) {
        return QuorateDatabase.snapshotPriority(super.getPriority(type, database), database);
    }

    @Override
    public Class<? extends SnapshotGenerator>[] replaces() {
        return new Class[] {UniqueConstraintSnapshotGenerator.class};
    }

    @Override
    protected List<CachedRow> listConstraints(Table table, DatabaseSnapshot snapshot, Schema schema)
            throws DatabaseException {
        return columnsOf(table, snapshot.getDatabase()).stream()
                .map(CachedRow::new)
                .toList();
    }

    @Override
    protected List<Map<String, ?>> listColumns(UniqueConstraint example, Database database, DatabaseSnapshot snapshot)
            throws DatabaseException {
        String name = database.correctObjectName(example.getName(), UniqueConstraint.class);
        List<Map<String, ?>> columns = new ArrayList<>(columnsOf(example.getRelation(), database));
        columns.removeIf(column -> name != null
                && !name.equals(column.get(NAME))
                && !example.getName().equals(column.get(NAME)));
        return columns;
    }

    private static List<Map<String, Object>> columnsOf(@Nullable Relation relation, Database database)
            throws DatabaseException {
        String table = relation == null ? null : database.correctObjectName(relation.getName(), Table.class);
        DatabaseMetaData metaData = ((JdbcConnection) database.getConnection()).getMetaData();
        try (ResultSet keys = metaData.getPrimaryKeys(null, null, table);
                ResultSet indexes = metaData.getIndexInfo(null, null, table, true, true)) {
            Set<String> primary = new HashSet<>();
            while (keys.next()) {
                primary.add(keys.getString("PK_NAME"));
            }
            List<Map<String, Object>> columns = new ArrayList<>();
            while (indexes.next()) {
                String index = indexes.getString("INDEX_NAME");
                if (!primary.contains(index)) {
                    columns.add(Map.of(NAME, index, "COLUMN_NAME", indexes.getString("COLUMN_NAME")));
                }
            }
            return columns;
        } catch (SQLException e) {
            throw new DatabaseException(e);
        }
    }
}
