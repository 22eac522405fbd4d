package io.quorate.sql.h2;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SqlError;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.h2.jdbc.JdbcResultSet;
import org.jspecify.annotations.Nullable;

/** Converts H2's result rows, and its descriptions of columns and parameters, to those of the JDBC protocol. */
final class H2ResultReader {
    private static final Map<String, SqlType> TYPES =
            Stream.of(SqlType.values()).collect(Collectors.toUnmodifiableMap(SqlType::sqlName, type -> type));

    private H2ResultReader() {}

    static List<ResultColumn> columns(ResultSetMetaData result, DatabaseSchema schema) throws SQLException {
        List<ResultColumn> columns = new ArrayList<>();
        for (int i = 1; i <= result.getColumnCount(); i++) {
            String label = result.getColumnLabel(i);
            SqlType type = type(result.getColumnTypeName(i));
            TableDefinition table = schema.tables().get(result.getTableName(i));
            // A subquery's alias can be the name of a table, so the types must agree too.
            ColumnDefinition field =
                    table == null ? null : table.find(result.getColumnName(i)).orElse(null);
            if (table != null && field != null && type == stored(field.type().type())) {
                columns.add(table.describe(field, label));
            } else {
                int precision = type == SqlType.DOUBLE ? DeclaredType.of(type).precision() : result.getPrecision(i);
                int scale = type == SqlType.DOUBLE ? 0 : result.getScale(i);
                columns.add(new ResultColumn(
                        label, label, "", type, precision, scale, ResultColumn.Nullability.UNKNOWN, false));
            }
        }
        return columns;
    }

    static List<ResultColumn> parameters(ParameterMetaData parameters, IntPredicate zoned) throws SQLException {
        List<ResultColumn> columns = new ArrayList<>();
        for (int i = 1; i <= parameters.getParameterCount(); i++) {
            SqlType type =
                    zoned.test(i - 1) ? SqlType.TIMESTAMP_WITH_TIME_ZONE : type(parameters.getParameterTypeName(i));
            int precision = Math.max(0, parameters.getPrecision(i));
            int scale = Math.max(0, parameters.getScale(i));
            columns.add(new ResultColumn(
                    "?" + i, "?" + i, "", type, precision, scale, ResultColumn.Nullability.UNKNOWN, false));
        }
        return columns;
    }

    static void read(ResultSet result, Consumer<@Nullable Object[]> rows) throws SQLException {
        ResultSetMetaData description = result.getMetaData();
        Class<?>[] classes = new Class<?>[description.getColumnCount()];
        for (int i = 0; i < classes.length; i++) {
            SqlType type = type(description.getColumnTypeName(i + 1));
            classes[i] = type == SqlType.NULL ? String.class : type.valueClass();
        }
        while (result.next()) {
            @Nullable Object[] row = new Object[classes.length];
            for (int i = 0; i < row.length; i++) {
                // H2 would copy a binary string for each column that names it, before anything has counted the row.
                row[i] = classes[i] == byte[].class
                        ? result.unwrap(JdbcResultSet.class).getInternal(i + 1).getBytesNoCopy()
                        : result.getObject(i + 1, classes[i]);
            }
            rows.accept(row);
        }
    }

    private static SqlType stored(SqlType declared) {
        return declared == SqlType.CLOB ? SqlType.VARCHAR : declared == SqlType.BLOB ? SqlType.VARBINARY : declared;
    }

    private static SqlType type(String name) {
        if (name.startsWith("ROW")) {
            throw SqlError.refused("A row as a column of a result");
        }
        return switch (name) {
            case "DECIMAL" -> SqlType.NUMERIC;
            // No column has this type: it is how H2 adds floating-point numbers.
            case "DECFLOAT", "FLOAT" -> SqlType.DOUBLE;
            case "UNKNOWN" -> SqlType.NULL;
            default -> name.startsWith("ENUM") ? SqlType.VARCHAR : TYPES.getOrDefault(name, SqlType.OTHER);
        };
    }
}
