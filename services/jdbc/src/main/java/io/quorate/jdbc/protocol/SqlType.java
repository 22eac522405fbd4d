package io.quorate.jdbc.protocol;

import java.math.BigDecimal;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;

/**
 * The type of a column or parameter, and the class that its values have in this protocol. Large objects travel whole.
 * The order of the constants is their code on the wire.
 */
public enum SqlType {
    /** The type of a bare NULL, and of a parameter whose type is not known. */
    NULL(Types.NULL, "NULL", Object.class),
    BOOLEAN(Types.BOOLEAN, "BOOLEAN", Boolean.class),
    TINYINT(Types.TINYINT, "TINYINT", Integer.class),
    SMALLINT(Types.SMALLINT, "SMALLINT", Integer.class),
    INTEGER(Types.INTEGER, "INTEGER", Integer.class),
    BIGINT(Types.BIGINT, "BIGINT", Long.class),
    REAL(Types.REAL, "REAL", Float.class),
    DOUBLE(Types.DOUBLE, "DOUBLE PRECISION", Double.class),
    NUMERIC(Types.NUMERIC, "NUMERIC", BigDecimal.class),
    CHAR(Types.CHAR, "CHARACTER", String.class),
    VARCHAR(Types.VARCHAR, "CHARACTER VARYING", String.class),
    CLOB(Types.CLOB, "CHARACTER LARGE OBJECT", String.class),
    BINARY(Types.BINARY, "BINARY", byte[].class),
    VARBINARY(Types.VARBINARY, "BINARY VARYING", byte[].class),
    BLOB(Types.BLOB, "BINARY LARGE OBJECT", byte[].class),
    DATE(Types.DATE, "DATE", LocalDate.class),
    TIME(Types.TIME, "TIME", LocalTime.class),
    TIMESTAMP(Types.TIMESTAMP, "TIMESTAMP", LocalDateTime.class),
    TIME_WITH_TIME_ZONE(Types.TIME_WITH_TIMEZONE, "TIME WITH TIME ZONE", OffsetTime.class),
    TIMESTAMP_WITH_TIME_ZONE(Types.TIMESTAMP_WITH_TIMEZONE, "TIMESTAMP WITH TIME ZONE", OffsetDateTime.class),
    UUID(Types.OTHER, "UUID", java.util.UUID.class),
    /** Any other type that the service admits, such as an interval, as its text. */
    OTHER(Types.OTHER, "OTHER", String.class);

    private final int jdbcType;
    private final String sqlName;
    private final Class<?> valueClass;

    SqlType(int jdbcType, String sqlName, Class<?> valueClass) {
        this.jdbcType = jdbcType;
        this.sqlName = sqlName;
        this.valueClass = valueClass;
    }

    /** The constant of {@link Types}. */
    public int jdbcType() {
        return jdbcType;
    }

    public String sqlName() {
        return sqlName;
    }

    public Class<?> valueClass() {
        return valueClass;
    }
}
