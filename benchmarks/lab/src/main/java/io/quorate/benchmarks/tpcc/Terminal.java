package io.quorate.benchmarks.tpcc;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * One TPC-C terminal: a connection that runs one random transaction after another, without the specification's keying
 * and think times.
 */
final class Terminal implements AutoCloseable {
    private static final int MOST_ATTEMPTS = 1000;

    private final Database database;
    private final Scale scale;
    private final Session session;
    private final Dice dice;
    private final int warehouse;
    private final int district;

    /**
     * Connects a terminal.
     *
     * @param number counts from 0; terminals are assigned to the warehouses in turn
     */
    Terminal(Database database, Scale scale, int number) throws SQLException {
        this.database = database;
        this.scale = scale;
        // The loader uses the seeds from 0 up, so terminals use negative ones.
        this.dice = new Dice(scale, -1L - number);
        this.warehouse = number % scale.warehouses() + 1;
        this.district = number / scale.warehouses() % Scale.DISTRICTS + 1;
        this.session = new Session(database);
        session.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        session.connection().setAutoCommit(false);
    }

    /** Draws a transaction, and runs it until it is not aborted. */
    void next(Mix mix, Tally tally) throws SQLException {
        Kind kind = mix.pick(dice.between(1, 100));
        Transaction transaction = kind.draw(dice, scale, warehouse, district);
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

    private boolean attempt(Kind kind, Transaction transaction) throws SQLException {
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
