package io.quorate.benchmarks.tpcc;

import io.quorate.benchmarks.tpcc.data.TpccDatabase;
import java.io.IOException;
import java.sql.SQLException;

/** A database that has been started for one measurement, and that is removed when it is closed. */
interface MeasuredDatabase extends TpccDatabase, AutoCloseable {
    /**
     * Waits for or forces the background work that the initial load has caused, so that it does not fall into the
     * measurement.
     */
    void settle() throws SQLException, IOException, InterruptedException;

    /** Called once, in the middle of the measured time. */
    default void midway() {}

    @Override
    void close() throws IOException;
}
