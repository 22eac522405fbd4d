package io.quorate.benchmarks.tpcc.transactions;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.benchmarks.tpcc.data.TpccDatabase;
import io.quorate.benchmarks.tpcc.data.TpccRandom;
import io.quorate.benchmarks.tpcc.data.TpccScale;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * One TPC-C terminal: a connection that runs one random transaction after another, without the specification's keying
 * and think times.
 */
public final class TpccTerminal implements AutoCloseable {
    private static final int MOST_ATTEMPTS = 1000;

    private final TpccDatabase database;
    private final TpccScale scale;
    private final TpccConnection session;
    private final TpccRandom random;
    private final int warehouse;
    private final int district;

    /**
     * Connects a terminal.
     *
     * @param number counts from 0; terminals are assigned to the warehouses in turn
     */
    public TpccTerminal(TpccDatabase database, TpccScale scale, int number) throws SQLException {
        this.database = database;
        this.scale = scale;
        // The loader uses the seeds from 0 up, so terminals use negative ones.
        this.random = new TpccRandom(scale, -1L - number);
        this.warehouse = number % scale.warehouses() + 1;
        this.district = number / scale.warehouses() % TpccScale.DISTRICTS + 1;
        this.session = new TpccConnection(database);
        session.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        session.connection().setAutoCommit(false);
    }

    /** Draws a transaction, and runs it until it is not aborted. */
    public void next(TransactionMix mix, TransactionCounts tally) throws SQLException {
        TpccTransactionKind kind = mix.pick(random.between(1, 100));
        TpccTransaction transaction = kind.draw(random, scale, warehouse, district);
        long began = System.nanoTime();
        for (int attempt = 1; ; attempt++) {
            try {
                boolean committed = attempt(kind, transaction);
                tally.completed(kind, committed, System.nanoTime() - began);
                return;
            } catch (SQLException e) {
                if (!database.isAbort(e) || attempt == MOST_ATTEMPTS) {
                    throw new SQLException(
                            "Attempt " + attempt + " at a " + kind.label() + " failed: " + e.getMessage(),
                            e.getSQLState(),
                            e);
                }
                session.connection().rollback();
                tally.aborted(kind);
            }
        }
    }

    private boolean attempt(TpccTransactionKind kind, TpccTransaction transaction) throws SQLException {
        if (!transaction.run(session)) {
            session.connection().rollback();
            return false;
        }
        session.connection().commit();
        if (kind.writes()) {
            database.sync(session.connection());
        }
        return true;
    }

    @Override
    public void close() throws SQLException {
        session.close();
    }
}
