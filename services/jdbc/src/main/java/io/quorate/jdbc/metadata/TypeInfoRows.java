package io.quorate.jdbc.metadata;

import io.quorate.jdbc.protocol.MetadataTopic;
import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.jdbc.results.QuorateResultSet;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The answer to {@link DatabaseMetaData#getTypeInfo}. */
final class TypeInfoRows {
    private static final String LAYOUT = "TYPE_NAME DATA_TYPE:INTEGER PRECISION:INTEGER LITERAL_PREFIX LITERAL_SUFFIX"
            + " CREATE_PARAMS NULLABLE:SMALLINT CASE_SENSITIVE:BOOLEAN SEARCHABLE:SMALLINT UNSIGNED_ATTRIBUTE:BOOLEAN"
            + " FIXED_PREC_SCALE:BOOLEAN AUTO_INCREMENT:BOOLEAN LOCAL_TYPE_NAME MINIMUM_SCALE:SMALLINT"
            + " MAXIMUM_SCALE:SMALLINT SQL_DATA_TYPE:INTEGER SQL_DATETIME_SUB:INTEGER NUM_PREC_RADIX:INTEGER";
    private static final int LONGEST_STRING = 1_000_000_000;
    private static final int FRACTION_DIGITS = 9;

    private record Shape(
            int precision,
            @Nullable String prefix,
            @Nullable String parameters,
            int maxScale) {}

    private TypeInfoRows() {}

    static ResultSet list() {
        List<@Nullable Object[]> rows = new ArrayList<>();
        Stream.of(SqlType.values())
                .filter(type -> type != SqlType.NULL && type != SqlType.OTHER)
                .sorted(Comparator.comparingInt(SqlType::jdbcType))
                .forEach(type -> rows.add(rowOf(type)));
        return QuorateResultSet.of(MetadataTopic.columnsOf(LAYOUT), rows);
    }

    private static @Nullable Object[] rowOf(SqlType type) {
        Shape shape = shapeOf(type);
        boolean text = type.valueClass() == String.class;
        boolean whole = type.valueClass() == Integer.class || type.valueClass() == Long.class;
        return new @Nullable Object[] {
            type.sqlName(),
            type.jdbcType(),
            shape.precision(),
            shape.prefix(),
            shape.prefix() == null ? null : "'",
            shape.parameters(),
            DatabaseMetaData.typeNullable,
            text,
            text ? DatabaseMetaData.typeSearchable : DatabaseMetaData.typePredBasic,
            false,
            type == SqlType.NUMERIC,
            whole,
            type.sqlName(),
            0,
            shape.maxScale(),
            null,
            null,
            Number.class.isAssignableFrom(type.valueClass()) ? Integer.valueOf(10) : null
        };
    }

    private static Shape shapeOf(SqlType type) {
        String typed = type.sqlName() + " '";
        return switch (type) {
            case NULL, OTHER, BOOLEAN -> new Shape(1, null, null, 0);
            case TINYINT -> new Shape(3, null, null, 0);
            case SMALLINT -> new Shape(5, null, null, 0);
            case INTEGER -> new Shape(10, null, null, 0);
            case BIGINT -> new Shape(19, null, null, 0);
            case REAL -> new Shape(7, null, null, 0);
            case DOUBLE -> new Shape(15, null, null, 0);
            case NUMERIC -> new Shape(SqlProtocolLimits.DECIMAL_DIGITS, null, "PRECISION,SCALE", Short.MAX_VALUE);
            case CHAR, VARCHAR, CLOB -> new Shape(LONGEST_STRING, "'", "LENGTH", 0);
            case BINARY, VARBINARY, BLOB -> new Shape(LONGEST_STRING, "X'", "LENGTH", 0);
            case DATE -> new Shape(10, typed, null, 0);
            case TIME -> new Shape(18, typed, "SCALE", FRACTION_DIGITS);
            case TIME_WITH_TIME_ZONE -> new Shape(24, typed, "SCALE", FRACTION_DIGITS);
            case TIMESTAMP -> new Shape(29, typed, "SCALE", FRACTION_DIGITS);
            case TIMESTAMP_WITH_TIME_ZONE -> new Shape(35, typed, "SCALE", FRACTION_DIGITS);
            case UUID -> new Shape(16, "'", null, 0);
        };
    }
}
