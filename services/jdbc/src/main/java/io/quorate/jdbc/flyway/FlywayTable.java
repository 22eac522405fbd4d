package io.quorate.jdbc.flyway;

import java.sql.SQLException;
import org.flywaydb.core.internal.database.base.Table;
import org.flywaydb.core.internal.jdbc.JdbcTemplate;

/** Lets Flyway check for a table and drop it. */
final class FlywayTable extends Table<FlywayDatabase, FlywaySchema> {
    FlywayTable(JdbcTemplate template, FlywayDatabase database, FlywaySchema schema, String name) {
        super(template, database, schema, name);
    }

    @Override
    protected boolean doExists() throws SQLException {
        return schema.relations("TABLE").contains(name);
    }

    /**
     * Does nothing. Flyway calls this to renew a lock that a definition's commit may have freed, but the lock of
     * {@link FlywayConnection} survives commits.
     */
    @Override
    protected void doLock() {}

    @Override
    protected void doDrop() throws SQLException {
        jdbcTemplate.execute("DROP TABLE " + this + " CASCADE");
    }
}
