package io.quorate.benchmarks.tpcc;

import java.io.IOException;
import java.sql.SQLException;

/** A database that is set up for one measurement. */
interface Site extends Database, AutoCloseable {
    /** Finishes what the load has left to do, so that it does not fall into the measurement. */
    void settle() throws SQLException, IOException, InterruptedException;

    /** Called once, in the middle of the measured time. */
    default void midway() {}

    @Override
    void close() throws IOException;
}
