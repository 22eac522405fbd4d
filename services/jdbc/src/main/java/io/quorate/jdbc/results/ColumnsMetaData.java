package io.quorate.jdbc.results;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.errors.SelfWrapper;
import io.quorate.jdbc.protocol.MetadataTopic;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.values.ResultConversions;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;

/** Describes the columns of a result. */
public final class ColumnsMetaData implements ResultSetMetaData, SelfWrapper {
    private final List<ResultColumn> columns;

    public ColumnsMetaData(List<ResultColumn> columns) {
        this.columns = columns;
    }

    @Override
    public int getColumnCount() {
        return columns.size();
    }

    @Override
    public String getColumnLabel(int column) throws SQLException {
        return at(column).label();
    }

    @Override
    public String getColumnName(int column) throws SQLException {
        return at(column).name();
    }

    @Override
    public String getTableName(int column) throws SQLException {
        return at(column).table();
    }

    @Override
    public String getSchemaName(int column) throws SQLException {
        return at(column).table().isEmpty() ? "" : MetadataTopic.SCHEMA;
    }

    @Override
    public String getCatalogName(int column) throws SQLException {
        at(column);
        return "";
    }

    @Override
    public int getColumnType(int column) throws SQLException {
        return at(column).type().jdbcType();
    }

    @Override
    public String getColumnTypeName(int column) throws SQLException {
        return at(column).type().sqlName();
    }

    @Override
    public String getColumnClassName(int column) throws SQLException {
        return ResultConversions.defaultClass(at(column).type()).getName();
    }

    @Override
    public int getPrecision(int column) throws SQLException {
        return at(column).precision();
    }

    @Override
    public int getScale(int column) throws SQLException {
        return at(column).scale();
    }

    @Override
    public int getColumnDisplaySize(int column) throws SQLException {
        return displaySize(at(column));
    }

    @Override
    public int isNullable(int column) throws SQLException {
        return switch (at(column).nullability()) {
            case NEVER -> columnNoNulls;
            case ALLOWED -> columnNullable;
            case UNKNOWN -> columnNullableUnknown;
        };
    }

    @Override
    public boolean isAutoIncrement(int column) throws SQLException {
        return at(column).identity();
    }

    @Override
    public boolean isCaseSensitive(int column) throws SQLException {
        return at(column).type().valueClass() == String.class;
    }

    @Override
    public boolean isSigned(int column) throws SQLException {
        return Number.class.isAssignableFrom(at(column).type().valueClass());
    }

    @Override
    public boolean isSearchable(int column) throws SQLException {
        at(column);
        return true;
    }

    @Override
    public boolean isCurrency(int column) throws SQLException {
        at(column);
        return false;
    }

    @Override
    public boolean isReadOnly(int column) throws SQLException {
        return at(column).table().isEmpty();
    }

    @Override
    public boolean isWritable(int column) throws SQLException {
        return !isReadOnly(column);
    }

    @Override
    public boolean isDefinitelyWritable(int column) throws SQLException {
        at(column);
        return false;
    }

    private ResultColumn at(int column) throws SQLException {
        return columns.get(JdbcErrors.offset(column, columns.size(), "column"));
    }

    private static int displaySize(ResultColumn column) {
        long precision = column.precision();
        return (int) Math.min(
                Integer.MAX_VALUE,
                switch (column.type()) {
                    case NULL, TINYINT -> 4;
                    case BOOLEAN -> 5;
                    case SMALLINT -> 6;
                    case DATE -> 10;
                    case INTEGER -> 11;
                    case REAL -> 15;
                    case TIME -> 18;
                    case BIGINT -> 20;
                    case DOUBLE, TIME_WITH_TIME_ZONE -> 24;
                    case TIMESTAMP -> 29;
                    case TIMESTAMP_WITH_TIME_ZONE, UUID -> 36;
                    case NUMERIC -> precision + 2;
                    case BINARY, VARBINARY, BLOB -> 2 * precision;
                    case CHAR, VARCHAR, CLOB, OTHER -> precision;
                });
    }
}
