package io.quorate.jdbc.connection;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.errors.SelfWrapper;
import io.quorate.jdbc.protocol.MetadataTopic;
import io.quorate.jdbc.values.MemoryBlob;
import io.quorate.jdbc.values.MemoryClob;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.SQLXML;
import java.sql.Statement;
import java.sql.Struct;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The methods of {@link Connection} for settings that cannot be changed in this driver, such as the isolation level and
 * the schema, and for features that it lacks.
 */
abstract class FixedSettingsConnection implements Connection, SelfWrapper {
    abstract void requireOpen() throws SQLException;

    abstract void warn(SQLWarning warning);

    /**
     * Accepts any level and stays serializable, since JDBC lets a driver give a stricter level than the one asked for.
     */
    @Override
    public final void setTransactionIsolation(int level) throws SQLException {
        if (!getMetaData().supportsTransactionIsolationLevel(level)) {
            throw JdbcErrors.of(JdbcErrors.BAD_ARGUMENT, level + " is not an isolation level of a transaction.");
        }
    }

    @Override
    public final int getTransactionIsolation() throws SQLException {
        requireOpen();
        return TRANSACTION_SERIALIZABLE;
    }

    /** Does nothing, as JDBC requires of a driver without catalogs. */
    @Override
    public final void setCatalog(@Nullable String catalog) throws SQLException {
        requireOpen();
    }

    @Override
    public final @Nullable String getCatalog() throws SQLException {
        requireOpen();
        return null;
    }

    @Override
    public final void setSchema(@Nullable String schema) throws SQLException {
        if (schema != null && !getSchema().equalsIgnoreCase(schema)) {
            throw JdbcErrors.of(
                    JdbcErrors.NO_SCHEMA,
                    "There is no schema " + schema + ". The only one is " + MetadataTopic.SCHEMA + ".");
        }
    }

    @Override
    public final String getSchema() throws SQLException {
        requireOpen();
        return MetadataTopic.SCHEMA;
    }

    @Override
    public final void setHoldability(int holdability) throws SQLException {
        if (holdability != getHoldability()) {
            throw JdbcErrors.unsupported("closing result sets at commit");
        }
    }

    @Override
    public final int getHoldability() throws SQLException {
        requireOpen();
        return ResultSet.HOLD_CURSORS_OVER_COMMIT;
    }

    @Override
    public final Statement createStatement(int type, int concurrency) throws SQLException {
        return createStatement(type, concurrency, getHoldability());
    }

    @Override
    public final Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
        requirePlainResults(type, concurrency, holdability);
        return createStatement();
    }

    @Override
    public final PreparedStatement prepareStatement(String sql, int type, int concurrency) throws SQLException {
        return prepareStatement(sql, type, concurrency, getHoldability());
    }

    @Override
    public final PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
            throws SQLException {
        requirePlainResults(type, concurrency, holdability);
        return prepareStatement(sql);
    }

    @Override
    public final CallableStatement prepareCall(String sql) throws SQLException {
        throw JdbcErrors.unsupported("stored procedures");
    }

    @Override
    public final CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
        return prepareCall(sql);
    }

    @Override
    public final CallableStatement prepareCall(String sql, int type, int concurrency, int holdability)
            throws SQLException {
        return prepareCall(sql);
    }

    /** The service reads JDBC's escapes itself, so the text is sent as it is. */
    @Override
    public final String nativeSQL(String sql) throws SQLException {
        requireOpen();
        return sql;
    }

    @Override
    public final Map<String, Class<?>> getTypeMap() throws SQLException {
        requireOpen();
        return new HashMap<>();
    }

    @Override
    public final void setTypeMap(Map<String, Class<?>> types) throws SQLException {
        if (!types.equals(getTypeMap())) {
            throw JdbcErrors.unsupported("type maps");
        }
    }

    @Override
    public final void setClientInfo(String name, String value) throws SQLClientInfoException {
        ignoreClientInfo(Collections.singleton(name));
    }

    @Override
    public final void setClientInfo(Properties properties) throws SQLClientInfoException {
        ignoreClientInfo(properties.stringPropertyNames());
    }

    @Override
    public final @Nullable String getClientInfo(String name) throws SQLException {
        return getClientInfo().getProperty(name);
    }

    @Override
    public final Properties getClientInfo() throws SQLException {
        requireOpen();
        return new Properties();
    }

    @Override
    public final Blob createBlob() throws SQLException {
        requireOpen();
        return new MemoryBlob(new byte[0]);
    }

    @Override
    public final Clob createClob() throws SQLException {
        return createNClob();
    }

    @Override
    public final NClob createNClob() throws SQLException {
        requireOpen();
        return new MemoryClob("");
    }

    @Override
    public final SQLXML createSQLXML() throws SQLException {
        throw JdbcErrors.unsupported("the type XML");
    }

    @Override
    public final Array createArrayOf(String typeName, Object[] elements) throws SQLException {
        throw JdbcErrors.unsupported("the type ARRAY");
    }

    @Override
    public final Struct createStruct(String typeName, Object[] attributes) throws SQLException {
        throw JdbcErrors.unsupported("structured types");
    }

    private void requirePlainResults(int type, int concurrency, int holdability) throws SQLException {
        if (!getMetaData().supportsResultSetConcurrency(type, concurrency)) {
            throw JdbcErrors.unsupported("result sets that scroll or can be updated");
        }
        setHoldability(holdability);
    }

    private void ignoreClientInfo(Set<String> names) throws SQLClientInfoException {
        try {
            requireOpen();
        } catch (SQLException e) {
            throw new SQLClientInfoException(e.getMessage(), e.getSQLState(), Map.of(), e);
        }
        if (!names.isEmpty()) {
            warn(new SQLWarning(
                    "Quorate's driver has no client info properties, so these are not used: " + names + ".", "01S00"));
        }
    }
}
