package io.quorate.benchmarks.tpcc;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;

/** The unreplicated baseline for PostgreSQL: one server with the default settings, which sync every commit. */
record StandalonePostgresDatabase(PostgresServer server) implements MeasuredDatabase {
    private static final String DEADLOCK = "40P01";

    @Override
    public Connection connect() throws SQLException {
        return server.connect();
    }

    @Override
    public boolean isAbort(SQLException failure) {
        return MeasuredDatabase.super.isAbort(failure) || DEADLOCK.equals(failure.getSQLState());
    }

    @Override
    public void settle() throws SQLException {
        try (TpccConnection session = new TpccConnection(this)) {
            session.update("VACUUM ANALYZE");
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
