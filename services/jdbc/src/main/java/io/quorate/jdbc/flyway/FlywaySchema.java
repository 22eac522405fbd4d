package io.quorate.jdbc.flyway;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.MetadataTopic;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.flywaydb.core.internal.database.base.Schema;
import org.flywaydb.core.internal.jdbc.JdbcTemplate;

/** Lets Flyway list and clean the database's only schema, which can be neither created nor dropped. */
final class FlywaySchema extends Schema<FlywayDatabase, FlywayTable> {
    FlywaySchema(JdbcTemplate template, FlywayDatabase database, String name) {
        super(template, database, name);
    }

    @Override
    protected boolean doExists() {
        return MetadataTopic.SCHEMA.equals(name);
    }

    @Override
    protected boolean doEmpty() throws SQLException {
        return jdbcTemplate.queryForStringList("SHOW TABLES").isEmpty()
                && sequences().isEmpty();
    }

    @Override
    protected void doCreate() throws SQLException {
        throw JdbcErrors.unsupported("any schema but " + MetadataTopic.SCHEMA);
    }

    @Override
    protected void doDrop() throws SQLException {
        throw JdbcErrors.unsupported("dropping the schema");
    }

    @Override
    protected void doClean() throws SQLException {
        for (String view : relations("VIEW")) {
            jdbcTemplate.execute("DROP VIEW IF EXISTS " + database.quote(view) + " CASCADE");
        }
        for (FlywayTable table : doAllTables()) {
            table.drop();
        }
        for (String sequence : sequences()) {
            jdbcTemplate.execute("DROP SEQUENCE " + database.quote(sequence));
        }
    }

    @Override
    protected FlywayTable[] doAllTables() throws SQLException {
        return relations("TABLE").stream().map(this::getTable).toArray(FlywayTable[]::new);
    }

    @Override
    public FlywayTable getTable(String table) {
        return new FlywayTable(jdbcTemplate, database, this, table);
    }

    List<String> relations(String type) throws SQLException {
        List<String> names = new ArrayList<>();
        try (ResultSet rows =
                jdbcTemplate.getConnection().getMetaData().getTables(null, name, "%", new String[] {type})) {
            while (rows.next()) {
                names.add(rows.getString("TABLE_NAME"));
            }
        }
        return names;
    }

    private List<String> sequences() throws SQLException {
        return jdbcTemplate.query("SHOW SEQUENCES", row -> row.getString("SEQUENCE_NAME"));
    }
}
