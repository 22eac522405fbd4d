package io.quorate.sql.syntax;

import io.quorate.jdbc.protocol.SqlType;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The SQL type of a column or a cast, with its default size and scale filled in.
 *
 * @param size digits, characters or bytes; 0 where the type has none
 * @param scale digits after the point, of a number or of seconds
 * @param labels the values of an ENUM, which clients see as VARCHAR
 * @param bare whether it is a NUMERIC that was written without a size
 */
public record DeclaredType(SqlType type, int size, int scale, List<String> labels, boolean bare) {
    public static final int MAX_DIGITS = 1000;
    public static final int MAX_LENGTH = 1_000_000_000;

    /** Limits CHAR and BINARY. Their values are padded, so a short statement could otherwise fill the heap. */
    private static final int MAX_FIXED_LENGTH = 1024;

    private static final int DEFAULT_DIGITS = 100;
    private static final int REAL_BITS = 24;

    /** The most digits after the point in a NUMERIC without a size, in a column that keeps each value's digits. */
    private static final int BARE_SCALE = 40;

    public DeclaredType(SqlType type, int size, int scale, List<String> labels) {
        this(type, size, scale, labels, false);
    }

    public static DeclaredType read(TokenCursor in) {
        if (!in.atName()) {
            throw in.expected("a type");
        }
        String name = in.next().text();
        return switch (name) {
            case "BOOLEAN", "BOOL", "BIT" -> of(SqlType.BOOLEAN);
            case "TINYINT" -> of(SqlType.TINYINT);
            case "SMALLINT", "INT2" -> of(SqlType.SMALLINT);
            case "INTEGER", "INT", "INT4", "MEDIUMINT", "SIGNED" -> of(SqlType.INTEGER);
            case "BIGINT", "INT8" -> of(SqlType.BIGINT);
            case "REAL", "FLOAT4" -> of(SqlType.REAL);
            case "FLOAT" -> of(number(in, 53, 1, 53) <= REAL_BITS ? SqlType.REAL : SqlType.DOUBLE);
            case "DOUBLE", "FLOAT8" -> {
                in.accept("PRECISION");
                yield of(SqlType.DOUBLE);
            }
            case "NUMERIC", "DECIMAL", "DEC", "NUMBER" -> numeric(in);
            case "CHARACTER", "CHAR", "NCHAR" -> string(in, SqlType.CHAR, SqlType.VARCHAR, SqlType.CLOB);
            case "BINARY" -> string(in, SqlType.BINARY, SqlType.VARBINARY, SqlType.BLOB);
            case "VARCHAR", "VARCHAR2", "NVARCHAR", "TEXT", "LONGVARCHAR" -> varying(in, SqlType.VARCHAR);
            case "VARBINARY", "BYTEA", "LONGVARBINARY" -> varying(in, SqlType.VARBINARY);
            case "CLOB", "NCLOB" -> varying(in, SqlType.CLOB);
            case "BLOB" -> varying(in, SqlType.BLOB);
            case "DATE" -> of(SqlType.DATE);
            case "TIME" -> temporal(in, 0, SqlType.TIME, SqlType.TIME_WITH_TIME_ZONE);
            case "TIMESTAMP", "DATETIME" -> temporal(in, 6, SqlType.TIMESTAMP, SqlType.TIMESTAMP_WITH_TIME_ZONE);
            case "TIMESTAMPTZ" -> temporal(in, 6, SqlType.TIMESTAMP_WITH_TIME_ZONE, SqlType.TIMESTAMP_WITH_TIME_ZONE);
            case "UUID" -> of(SqlType.UUID);
            case "ENUM" -> enumeration(in.parenthesized(in::string));
            default -> throw SqlError.refused("The type " + SqlError.excerpt(name));
        };
    }

    public static DeclaredType of(SqlType type) {
        return new DeclaredType(type, 0, 0, List.of());
    }

    /**
     * Returns this type as a column has it. A NUMERIC without a size keeps each value's digits as in PostgreSQL if
     * {@code keepsDigits} is true, and otherwise has no fraction, as in H2.
     */
    public DeclaredType forColumn(boolean keepsDigits) {
        return bare ? new DeclaredType(type, size, keepsDigits ? BARE_SCALE : 0, labels, keepsDigits) : this;
    }

    /** Whether it is a bare NUMERIC whose values keep their fractions. */
    public boolean keepsDigits() {
        return bare && scale > 0;
    }

    public boolean isInteger() {
        return switch (type) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> true;
            default -> false;
        };
    }

    public boolean isFloat() {
        return type == SqlType.REAL || type == SqlType.DOUBLE;
    }

    public boolean isText() {
        return labels.isEmpty() && (type == SqlType.CHAR || type == SqlType.VARCHAR || type == SqlType.CLOB);
    }

    /** JDBC's precision: digits, or the length of the longest value. */
    public int precision() {
        int fraction = scale == 0 ? 0 : scale + 1;
        return switch (type) {
            case BOOLEAN -> 1;
            case TINYINT -> 3;
            case SMALLINT -> 5;
            case INTEGER, DATE -> 10;
            case BIGINT -> 19;
            case REAL -> REAL_BITS;
            case DOUBLE -> 53;
            case TIME -> 8 + fraction;
            case TIME_WITH_TIME_ZONE -> 14 + fraction;
            case TIMESTAMP -> 19 + fraction;
            case TIMESTAMP_WITH_TIME_ZONE -> 25 + fraction;
            case UUID -> 16;
            default -> size;
        };
    }

    /** Returns the canonical SQL text of this type. */
    public String sql() {
        if (!labels.isEmpty()) {
            return labels.stream().map(SqlToken::literal).collect(Collectors.joining(", ", "ENUM(", ")"));
        }
        return switch (type) {
            case NUMERIC -> keepsDigits() ? "NUMERIC" : "NUMERIC(" + size + ", " + scale + ")";
            case TIME, TIMESTAMP -> type.sqlName() + "(" + scale + ")";
            case TIME_WITH_TIME_ZONE -> "TIME(" + scale + ") WITH TIME ZONE";
            case TIMESTAMP_WITH_TIME_ZONE -> "TIMESTAMP(" + scale + ") WITH TIME ZONE";
            default -> size == 0 ? type.sqlName() : type.sqlName() + "(" + size + ")";
        };
    }

    private static DeclaredType enumeration(List<String> labels) {
        int longest = labels.stream().mapToInt(String::length).max().orElseThrow();
        return new DeclaredType(SqlType.VARCHAR, longest, 0, labels);
    }

    private static DeclaredType numeric(TokenCursor in) {
        if (!in.accept("(")) {
            return new DeclaredType(SqlType.NUMERIC, DEFAULT_DIGITS, 0, List.of(), true);
        }
        int digits = within(in.integer(), 1, MAX_DIGITS);
        int scale = in.accept(",") ? within(in.integer(), 0, MAX_DIGITS) : 0;
        in.expect(")");
        return new DeclaredType(SqlType.NUMERIC, digits, scale, List.of());
    }

    private static DeclaredType string(TokenCursor in, SqlType fixed, SqlType varying, SqlType large) {
        if (in.accept("VARYING")) {
            return varying(in, varying);
        }
        return in.accept("LARGE", "OBJECT")
                ? varying(in, large)
                : new DeclaredType(fixed, number(in, 1, 1, MAX_FIXED_LENGTH), 0, List.of());
    }

    private static DeclaredType varying(TokenCursor in, SqlType type) {
        int length = MAX_LENGTH;
        if (in.accept("(")) {
            length = within(Math.min(in.integer(), MAX_LENGTH), 1, MAX_LENGTH);
            in.acceptAny("CHAR", "CHARACTERS");
            in.expect(")");
        }
        return new DeclaredType(type, length, 0, List.of());
    }

    private static DeclaredType temporal(TokenCursor in, int defaultScale, SqlType local, SqlType zoned) {
        int scale = number(in, defaultScale, 0, 9);
        boolean withZone = !in.accept("WITHOUT", "TIME", "ZONE") && in.accept("WITH", "TIME", "ZONE");
        return new DeclaredType(withZone ? zoned : local, 0, scale, List.of());
    }

    /** An optional number in parentheses. */
    static int number(TokenCursor in, int otherwise, int least, int most) {
        if (!in.accept("(")) {
            return otherwise;
        }
        int number = within(in.integer(), least, most);
        in.expect(")");
        return number;
    }

    private static int within(long number, int least, int most) {
        if (number < least || number > most) {
            throw SqlError.invalid("This type's size must be from " + least + " to " + most + ", not " + number + ".");
        }
        return (int) number;
    }
}
