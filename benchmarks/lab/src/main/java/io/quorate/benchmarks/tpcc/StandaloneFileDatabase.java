package io.quorate.benchmarks.tpcc;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.testkit.postgres.TemporaryFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * The unreplicated baseline for H2 and HSQLDB: one database in files, inside this JVM, with row locks and a sync for
 * every commit.
 */
final class StandaloneFileDatabase implements MeasuredDatabase {
    private static final String H2_LOCK_TIMEOUT = "HYT00";

    private final boolean isH2;
    private final TemporaryFolder scratch;
    private final String url;
    private final TpccConnection keeper;
    private boolean closed;

    StandaloneFileDatabase(TpccEngine engine, Path parent) throws IOException, SQLException {
        this.isH2 = engine == TpccEngine.H2;
        this.scratch = new TemporaryFolder(parent, "quorate-standalone-");
        Path file = scratch.folder().resolve("tpcc");
        // H2 gets a cache of 1 GiB, since HSQLDB keeps all its rows in memory.
        this.url = isH2
                ? "jdbc:h2:file:" + file + ";CACHE_SIZE=1048576;LOCK_TIMEOUT=10000;DB_CLOSE_ON_EXIT=FALSE"
                : "jdbc:hsqldb:file:" + file + ";hsqldb.tx=mvcc;hsqldb.write_delay=false";
        this.keeper = new TpccConnection(() -> DriverManager.getConnection(url, "SA", ""));
        scratch.closeFirst(this::shutDown);
    }

    /** Connects, unless the database has been shut down. Connecting then would create its files again. */
    @Override
    public synchronized Connection connect() throws SQLException {
        if (closed) {
            throw new SQLException("The database has been removed.");
        }
        return DriverManager.getConnection(url, "SA", "");
    }

    /** Syncs H2's file with the command that H2 documents for this, because no setting makes its commit sync. */
    @Override
    public void sync(Connection connection) throws SQLException {
        if (isH2) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("CHECKPOINT SYNC");
            }
        }
    }

    @Override
    public boolean isAbort(SQLException failure) {
        return MeasuredDatabase.super.isAbort(failure) || H2_LOCK_TIMEOUT.equals(failure.getSQLState());
    }

    @Override
    public void settle() throws SQLException {
        if (isH2) {
            keeper.update("ANALYZE");
        }
        keeper.update(isH2 ? "CHECKPOINT SYNC" : "CHECKPOINT");
    }

    @Override
    public void close() throws IOException {
        scratch.close();
    }

    private synchronized void shutDown() throws IOException {
        closed = true;
        try {
            keeper.update("SHUTDOWN IMMEDIATELY");
        } catch (SQLException e) {
            throw new IOException("The database did not shut down: " + e.getMessage(), e);
        }
    }
}
