package io.quorate.jdbc.results;

import static java.util.Objects.requireNonNullElse;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.jdbc.values.ResultConversions;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Implements the getters of a result set that take a column index, by converting the column's value to the class asked
 * for.
 */
abstract class ConvertingResultSet extends LabelledResultSet {
    /** The current row's value, as the protocol has it. */
    abstract @Nullable Object value(int column) throws SQLException;

    abstract SqlType type(int column) throws SQLException;

    @Override
    public final <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
        Object value = value(column);
        return value == null ? null : ResultConversions.convert(value, type);
    }

    @Override
    public final @Nullable Object getObject(int column) throws SQLException {
        return getObject(column, ResultConversions.defaultClass(type(column)));
    }

    @Override
    public final @Nullable Object getObject(int column, Map<String, Class<?>> types) throws SQLException {
        if (!types.isEmpty()) {
            throw JdbcErrors.unsupported("type maps");
        }
        return getObject(column);
    }

    @Override
    public final boolean getBoolean(int column) throws SQLException {
        return requireNonNullElse(getObject(column, Boolean.class), false);
    }

    @Override
    public final byte getByte(int column) throws SQLException {
        return requireNonNullElse(getObject(column, Byte.class), (byte) 0);
    }

    @Override
    public final short getShort(int column) throws SQLException {
        return requireNonNullElse(getObject(column, Short.class), (short) 0);
    }

    @Override
    public final int getInt(int column) throws SQLException {
        return requireNonNullElse(getObject(column, Integer.class), 0);
    }

    @Override
    public final long getLong(int column) throws SQLException {
        return requireNonNullElse(getObject(column, Long.class), 0L);
    }

    @Override
    public final float getFloat(int column) throws SQLException {
        return requireNonNullElse(getObject(column, Float.class), 0f);
    }

    @Override
    public final double getDouble(int column) throws SQLException {
        return requireNonNullElse(getObject(column, Double.class), 0d);
    }

    @Override
    public final @Nullable String getString(int column) throws SQLException {
        return getObject(column, String.class);
    }

    @Override
    public final @Nullable String getNString(int column) throws SQLException {
        return getObject(column, String.class);
    }

    @Override
    public final @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
        return getObject(column, BigDecimal.class);
    }

    @Override
    public final byte @Nullable [] getBytes(int column) throws SQLException {
        return getObject(column, byte[].class);
    }

    @Override
    public final @Nullable Date getDate(int column) throws SQLException {
        return getObject(column, Date.class);
    }

    @Override
    public final @Nullable Time getTime(int column) throws SQLException {
        return getObject(column, Time.class);
    }

    @Override
    public final @Nullable Timestamp getTimestamp(int column) throws SQLException {
        return getObject(column, Timestamp.class);
    }

    @Override
    public final @Nullable Blob getBlob(int column) throws SQLException {
        return getObject(column, Blob.class);
    }

    @Override
    public final @Nullable Clob getClob(int column) throws SQLException {
        return getObject(column, Clob.class);
    }

    @Override
    public final @Nullable NClob getNClob(int column) throws SQLException {
        return getObject(column, NClob.class);
    }

    @Override
    public final @Nullable InputStream getBinaryStream(int column) throws SQLException {
        return getObject(column, InputStream.class);
    }

    @Override
    public final @Nullable Reader getCharacterStream(int column) throws SQLException {
        return getObject(column, Reader.class);
    }

    @Override
    public final @Nullable Reader getNCharacterStream(int column) throws SQLException {
        return getObject(column, Reader.class);
    }

    @Override
    public final @Nullable Date getDate(int column, @Nullable Calendar zone) throws SQLException {
        Object value = value(column);
        return value == null ? null : ResultConversions.toDate(value, zone);
    }

    @Override
    public final @Nullable Time getTime(int column, @Nullable Calendar zone) throws SQLException {
        Object value = value(column);
        return value == null ? null : ResultConversions.toTime(value, zone);
    }

    @Override
    public final @Nullable Timestamp getTimestamp(int column, @Nullable Calendar zone) throws SQLException {
        Object value = value(column);
        return value == null ? null : ResultConversions.toTimestamp(value, zone);
    }

    @Override
    public final @Nullable InputStream getAsciiStream(int column) throws SQLException {
        Clob text = getClob(column);
        return text == null ? null : text.getAsciiStream();
    }

    @Deprecated
    @Override
    public final @Nullable BigDecimal getBigDecimal(int column, int scale) throws SQLException {
        BigDecimal number = getBigDecimal(column);
        return number == null ? null : number.setScale(scale, RoundingMode.HALF_UP);
    }

    @Deprecated
    @Override
    public final InputStream getUnicodeStream(int column) throws SQLException {
        throw JdbcErrors.unsupported("getUnicodeStream");
    }

    @Override
    public final Ref getRef(int column) throws SQLException {
        throw JdbcErrors.unsupported("the type REF");
    }

    @Override
    public final Array getArray(int column) throws SQLException {
        throw JdbcErrors.unsupported("the type ARRAY");
    }

    @Override
    public final URL getURL(int column) throws SQLException {
        throw JdbcErrors.unsupported("the type DATALINK");
    }

    @Override
    public final RowId getRowId(int column) throws SQLException {
        throw JdbcErrors.unsupported("the type ROWID");
    }

    @Override
    public final SQLXML getSQLXML(int column) throws SQLException {
        throw JdbcErrors.unsupported("the type XML");
    }
}
