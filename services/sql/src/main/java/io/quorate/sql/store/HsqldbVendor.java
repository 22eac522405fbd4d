package io.quorate.sql.store;

import io.quorate.ConfigurationException;
import io.quorate.sql.portable.Cases;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/** HSQLDB. */
final class HsqldbVendor extends Embedded {
    /** It cannot hold a row that is larger than its cache. */
    private static final int CACHE_KIBIBYTES = 512 << 10;

    @Override
    Properties options() {
        return new Properties();
    }

    @Override
    String prefix() {
        return "SYSTEM_";
    }

    @Override
    public void prepare(Connection first) throws SQLException {
        if (!Vendor.texts(
                        first,
                        "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA NOT IN ('" + SCHEMA
                                + "', 'INFORMATION_SCHEMA', 'SYSTEM_LOBS')")
                .isEmpty()) {
            throw new ConfigurationException(
                    "The HSQLDB database holds other tables, which the replica's settings would endanger. Give it one of its own.");
        }
        super.prepare(first);
        Vendor.run(
                first,
                "SET DATABASE TRANSACTION CONTROL MVCC",
                "SET DATABASE COLLATION SQL_TEXT NO PAD",
                "SET FILES LOG FALSE",
                "SET FILES CACHE SIZE " + CACHE_KIBIBYTES);
    }

    @Override
    String caseFunction(boolean up) {
        return "CREATE FUNCTION " + Cases.function(up) + " (t " + TEXT + ") RETURNS " + TEXT
                + " DETERMINISTIC RETURN " + Cases.translation("t", up);
    }

    /** A call of one of its functions costs more than the translation inside it. */
    @Override
    public String adapt(String sql) {
        return Cases.inlined(sql);
    }

    @Override
    public String creation(String table, String body) {
        return "CREATE CACHED TABLE " + table + " (" + body + ")";
    }

    /** It may have ended the whole transaction. */
    @Override
    public boolean resumeSnapshot(Connection connection) {
        return false;
    }

    /** A definition waits for every transaction. */
    @Override
    public boolean createsBesideSnapshots() {
        return false;
    }

    /** It keeps every version that is newer than its oldest transaction. */
    @Override
    public long mostKeptBySnapshot(long tableBytes) {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean isLocal(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        int code = Math.abs(failure.getErrorCode());
        // These codes are its errors of files and memory, but for one that stands for any fault.
        return state.startsWith("08") || state.startsWith("40") || (code >= 451 && code <= 471 && code != 458);
    }

    @Override
    public void release(Connection first) throws SQLException {
        Vendor.run(first, "SHUTDOWN IMMEDIATELY");
    }
}
