package io.quorate.benchmarks.tpcc.transactions;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import java.sql.SQLException;

/**
 * One TPC-C transaction together with its inputs, so that a retry does the same work.
 *
 * <p>All transactions take their locks in one order, so they cannot deadlock: the row on which a warehouse's deliveries
 * take turns, customers by district, a district, and then either its warehouse or stock by item. The warehouse is the
 * most contended row, and is thus held for the shortest time. What a transaction writes never depends on a row that it
 * only read, because HSQLDB takes no lock for FOR UPDATE.
 */
interface TpccTransaction {
    /** Runs the transaction's statements, and returns true to commit or false to roll back. */
    boolean run(TpccConnection session) throws SQLException;
}
