package io.quorate.jdbc.connection;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.values.LegacyDateTimes;
import io.quorate.jdbc.values.ParameterConversions;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/**
 * Implements the many setters of {@link PreparedStatement} by converting each value to one of the protocol's and
 * passing it to {@link #bind}.
 */
interface ParameterSetters extends PreparedStatement {
    /** Sets a parameter to a value that has already been converted to one of the protocol's types. */
    void bind(int index, @Nullable Object value) throws SQLException;

    /** Whether a parameter has the type TIMESTAMP WITH TIME ZONE. */
    boolean keepsOffset(int index) throws SQLException;

    @Override
    default void setObject(int index, @Nullable Object value) throws SQLException {
        setObject(index, value, Types.JAVA_OBJECT);
    }

    @Override
    default void setObject(int index, @Nullable Object value, int type) throws SQLException {
        Timestamp stamp = LegacyDateTimes.instant(value);
        Calendar zone = value instanceof Calendar calendar ? calendar : null;
        if (stamp != null && type == Types.TIMESTAMP_WITH_TIMEZONE) {
            bind(index, stamp.toInstant().atOffset(LegacyDateTimes.offset(stamp, zone)));
        } else if (stamp != null
                && (type == Types.TIMESTAMP
                        || type == Types.OTHER
                        || type == Types.JAVA_OBJECT
                        || type == Types.NULL)) {
            setTimestamp(index, stamp, zone);
        } else {
            bind(index, ParameterConversions.of(value, type));
        }
    }

    @Override
    default void setObject(int index, @Nullable Object value, int type, int scaleOrLength) throws SQLException {
        if (value instanceof InputStream stream) {
            setBinaryStream(index, stream, scaleOrLength);
        } else if (value instanceof Reader reader) {
            setCharacterStream(index, reader, scaleOrLength);
        } else if (ParameterConversions.of(value, type) instanceof BigDecimal number) {
            setBigDecimal(index, number.setScale(scaleOrLength, RoundingMode.HALF_UP));
        } else {
            setObject(index, value, type);
        }
    }

    @Override
    default void setObject(int index, @Nullable Object value, SQLType type) throws SQLException {
        setObject(index, value, numberOf(type));
    }

    @Override
    default void setObject(int index, @Nullable Object value, SQLType type, int scaleOrLength) throws SQLException {
        setObject(index, value, numberOf(type), scaleOrLength);
    }

    @Override
    default void setDate(int index, @Nullable Date value, @Nullable Calendar zone) throws SQLException {
        bind(index, value == null ? null : LegacyDateTimes.local(value, zone).toLocalDate());
    }

    @Override
    default void setTime(int index, @Nullable Time value, @Nullable Calendar zone) throws SQLException {
        bind(index, value == null ? null : LegacyDateTimes.local(value, zone).toLocalTime());
    }

    /**
     * The replicas read a timestamp without an offset in the JVM's zone. Where that would give another instant, as with a
     * calendar of another zone or in the hour that repeats in autumn, a column that keeps instants is given the offset.
     */
    @Override
    default void setTimestamp(int index, @Nullable Timestamp value, @Nullable Calendar zone) throws SQLException {
        if (value == null) {
            bind(index, null);
            return;
        }
        LocalDateTime local = LegacyDateTimes.local(value, zone);
        boolean instant =
                !local.atZone(ZoneId.systemDefault()).toInstant().equals(value.toInstant()) && keepsOffset(index);
        bind(index, instant ? value.toInstant().atOffset(LegacyDateTimes.offset(value, zone)) : local);
    }

    @Override
    default void setNull(int index, int type) throws SQLException {
        bind(index, null);
    }

    @Override
    default void setBoolean(int index, boolean value) throws SQLException {
        bind(index, value);
    }

    @Override
    default void setByte(int index, byte value) throws SQLException {
        bind(index, (int) value);
    }

    @Override
    default void setShort(int index, short value) throws SQLException {
        bind(index, (int) value);
    }

    @Override
    default void setInt(int index, int value) throws SQLException {
        bind(index, value);
    }

    @Override
    default void setLong(int index, long value) throws SQLException {
        bind(index, value);
    }

    @Override
    default void setFloat(int index, float value) throws SQLException {
        bind(index, value);
    }

    @Override
    default void setDouble(int index, double value) throws SQLException {
        bind(index, value);
    }

    @Override
    default void setBigDecimal(int index, @Nullable BigDecimal value) throws SQLException {
        bind(index, ParameterConversions.of(value));
    }

    @Override
    default void setString(int index, @Nullable String value) throws SQLException {
        bind(index, ParameterConversions.of(value));
    }

    @Override
    default void setBytes(int index, byte @Nullable [] value) throws SQLException {
        bind(index, ParameterConversions.of(value));
    }

    @Override
    default void setDate(int index, @Nullable Date value) throws SQLException {
        setDate(index, value, null);
    }

    @Override
    default void setTime(int index, @Nullable Time value) throws SQLException {
        setTime(index, value, null);
    }

    @Override
    default void setTimestamp(int index, @Nullable Timestamp value) throws SQLException {
        setTimestamp(index, value, null);
    }

    @Override
    default void setAsciiStream(int index, @Nullable InputStream value, int length) throws SQLException {
        setCharacterStream(index, value == null ? null : new InputStreamReader(value, US_ASCII), length);
    }

    @Deprecated
    @Override
    default void setUnicodeStream(int index, @Nullable InputStream value, int length) throws SQLException {
        throw JdbcErrors.unsupported("setUnicodeStream");
    }

    @Override
    default void setBinaryStream(int index, @Nullable InputStream value, int length) throws SQLException {
        bind(index, ParameterConversions.read(value, length));
    }

    @Override
    default void setCharacterStream(int index, @Nullable Reader value, int length) throws SQLException {
        bind(index, ParameterConversions.read(value, length));
    }

    @Override
    default void setRef(int index, @Nullable Ref value) throws SQLException {
        throw JdbcErrors.unsupported("the type REF");
    }

    @Override
    default void setBlob(int index, @Nullable Blob value) throws SQLException {
        bind(index, ParameterConversions.of(value));
    }

    @Override
    default void setClob(int index, @Nullable Clob value) throws SQLException {
        bind(index, ParameterConversions.of(value));
    }

    @Override
    default void setArray(int index, @Nullable Array value) throws SQLException {
        throw JdbcErrors.unsupported("the type ARRAY");
    }

    @Override
    default void setNull(int index, int type, String typeName) throws SQLException {
        bind(index, null);
    }

    @Override
    default void setURL(int index, @Nullable URL value) throws SQLException {
        throw JdbcErrors.unsupported("the type DATALINK");
    }

    @Override
    default void setRowId(int index, @Nullable RowId value) throws SQLException {
        throw JdbcErrors.unsupported("the type ROWID");
    }

    @Override
    default void setNString(int index, @Nullable String value) throws SQLException {
        bind(index, ParameterConversions.of(value));
    }

    @Override
    default void setNCharacterStream(int index, @Nullable Reader value, long length) throws SQLException {
        bind(index, ParameterConversions.read(value, length));
    }

    @Override
    default void setNClob(int index, @Nullable NClob value) throws SQLException {
        bind(index, ParameterConversions.of(value));
    }

    @Override
    default void setClob(int index, @Nullable Reader value, long length) throws SQLException {
        bind(index, ParameterConversions.read(value, length));
    }

    @Override
    default void setBlob(int index, @Nullable InputStream value, long length) throws SQLException {
        bind(index, ParameterConversions.read(value, length));
    }

    @Override
    default void setNClob(int index, @Nullable Reader value, long length) throws SQLException {
        bind(index, ParameterConversions.read(value, length));
    }

    @Override
    default void setSQLXML(int index, @Nullable SQLXML value) throws SQLException {
        throw JdbcErrors.unsupported("the type XML");
    }

    @Override
    default void setAsciiStream(int index, @Nullable InputStream value, long length) throws SQLException {
        setCharacterStream(index, value == null ? null : new InputStreamReader(value, US_ASCII), length);
    }

    @Override
    default void setBinaryStream(int index, @Nullable InputStream value, long length) throws SQLException {
        bind(index, ParameterConversions.read(value, length));
    }

    @Override
    default void setCharacterStream(int index, @Nullable Reader value, long length) throws SQLException {
        bind(index, ParameterConversions.read(value, length));
    }

    @Override
    default void setAsciiStream(int index, @Nullable InputStream value) throws SQLException {
        setCharacterStream(
                index, value == null ? null : new InputStreamReader(value, US_ASCII), ParameterConversions.WHOLE);
    }

    @Override
    default void setBinaryStream(int index, @Nullable InputStream value) throws SQLException {
        bind(index, ParameterConversions.read(value, ParameterConversions.WHOLE));
    }

    @Override
    default void setCharacterStream(int index, @Nullable Reader value) throws SQLException {
        bind(index, ParameterConversions.read(value, ParameterConversions.WHOLE));
    }

    @Override
    default void setNCharacterStream(int index, @Nullable Reader value) throws SQLException {
        bind(index, ParameterConversions.read(value, ParameterConversions.WHOLE));
    }

    @Override
    default void setClob(int index, @Nullable Reader value) throws SQLException {
        bind(index, ParameterConversions.read(value, ParameterConversions.WHOLE));
    }

    @Override
    default void setBlob(int index, @Nullable InputStream value) throws SQLException {
        bind(index, ParameterConversions.read(value, ParameterConversions.WHOLE));
    }

    @Override
    default void setNClob(int index, @Nullable Reader value) throws SQLException {
        bind(index, ParameterConversions.read(value, ParameterConversions.WHOLE));
    }

    private static int numberOf(SQLType type) throws SQLException {
        if (type instanceof JDBCType standard) {
            return standard.getVendorTypeNumber();
        }
        throw JdbcErrors.unsupported("other vendors' types");
    }
}
