package io.quorate.benchmarks.tpcc;

import java.sql.Connection;
import java.sql.SQLException;

/** What the benchmark runs on. */
interface Database {
    Connection connect() throws SQLException;

    /** Follows each commit that wrote, for an engine whose commit does not reach the disk by itself. */
    default void sync(Connection connection) throws SQLException {}

    /** Whether a transaction that failed so is to be run again. */
    default boolean isAbort(SQLException failure) {
        return "40001".equals(failure.getSQLState());
    }
}
