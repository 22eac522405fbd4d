package io.quorate.benchmarks.tpcc.data;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * A database on which TPC-C can run: how to connect to it, how to make a commit durable, and which failures call for a
 * retry.
 */
public interface TpccDatabase {
    Connection connect() throws SQLException;

    /** Called after each commit that wrote, for an engine whose commit does not reach the disk by itself. */
    default void sync(Connection connection) throws SQLException {}

    /** Whether this failure is an abort, after which the transaction is run again. */
    default boolean isAbort(SQLException failure) {
        return "40001".equals(failure.getSQLState());
    }
}
