package io.quorate.benchmarks.tpcc;

import java.sql.SQLException;

/**
 * A business transaction with its inputs, so that a retry does the same.
 *
 * <p>Locks are taken in one order, so none deadlock: a warehouse's turn to deliver, customers by district, a district,
 * and then either its warehouse or stock by item. The warehouse, the hottest row, is thus held the shortest. What is
 * written never depends on a row that was only read, because HSQLDB takes no lock for FOR UPDATE.
 */
interface Transaction {
    /** Returns whether to commit. */
    boolean run(Session session) throws SQLException;
}
