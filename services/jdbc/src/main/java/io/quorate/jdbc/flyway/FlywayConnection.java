package io.quorate.jdbc.flyway;

import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.internal.database.InsertRowLock;
import org.flywaydb.core.internal.database.base.Connection;
import org.flywaydb.core.internal.database.base.Table;

/**
 * Flyway's connection, with the lock that keeps two migrations from running at once. A lock from {@code FOR UPDATE}
 * would not do that, because it is held on one master only, and is dropped when an ordered statement needs it. So the
 * lock is a committed row in the history table, which Flyway renews, and which expires if its holder dies.
 */
@SuppressWarnings("rawtypes") // Flyway's own signatures are raw.
final class FlywayConnection extends Connection<FlywayDatabase> {
    private static final String LOCK_ROWS = " WHERE \"description\" = '" + InsertRowLock.FLYWAY_LOCK_STRING + "'";
    private static final String OUR_LOCK_ROW = LOCK_ROWS + " AND \"version\" = '?'";

    private final InsertRowLock lock = new InsertRowLock(jdbcTemplate);
    private boolean locked;

    FlywayConnection(FlywayDatabase database, java.sql.Connection connection) {
        super(database, connection);
    }

    @Override
    protected String getCurrentSchemaNameOrSearchPath() throws SQLException {
        return getJdbcConnection().getSchema();
    }

    @Override
    public FlywaySchema getSchema(String name) {
        return new FlywaySchema(jdbcTemplate, database, name);
    }

    @Override
    public <T> T lock(Table history, Callable<T> work) {
        try (AutoCloseable unused = withoutTransaction();
                AutoCloseable held = locked || !history.exists() ? () -> {} : acquire(history)) {
            return work.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new FlywayException("Unable to work under the lock on " + history + ": " + e.getMessage(), e);
        }
    }

    private AutoCloseable acquire(Table history) throws SQLException {
        lock.doLock(
                database.getInsertStatement(history),
                "UPDATE " + history + " SET \"installed_on\" = LOCALTIMESTAMP" + OUR_LOCK_ROW,
                "DELETE FROM " + history + LOCK_ROWS + " AND \"installed_on\" < TIMESTAMP '?'",
                database.getBooleanTrue());
        locked = true;
        return () -> {
            locked = false;
            getJdbcConnection().setAutoCommit(true);
            lock.doUnlock("DELETE FROM " + history + OUR_LOCK_ROW);
        };
    }

    /**
     * Turns auto-commit on until the result is closed. Flyway may turn it off again in the meantime, so closing also
     * commits any open transaction.
     */
    private AutoCloseable withoutTransaction() throws SQLException {
        java.sql.Connection connection = getJdbcConnection();
        boolean before = connection.getAutoCommit();
        connection.setAutoCommit(true);
        return () -> {
            connection.setAutoCommit(true);
            connection.setAutoCommit(before);
        };
    }
}
