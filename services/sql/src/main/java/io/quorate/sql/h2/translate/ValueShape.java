package io.quorate.sql.h2.translate;

import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.Expression;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.temporal.Temporal;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A simplified type: as much as is needed to know what H2 would convert a value to, and what working on it costs.
 *
 * @param size the most characters, bytes or digits that the value can have
 * @param parameters the parameters of unknown value from which this value would take its type
 * @param declared whether H2 knows the type when it prepares the statement, as it does not for a parameter or a
 *     bare NULL
 */
public record ValueShape(Kind kind, int size, Set<Integer> parameters, boolean declared) {
    /** Work on a value up to this size is covered by the step that its row costs. */
    static final int SMALL = 1024;

    /**
     * The longest value allowed in a key or an index. Comparing such values is not charged, since a charging call
     * around a column would keep H2 from using its index.
     */
    public static final int KEY = 8192;

    static final int ANY_SIZE = DeclaredType.MAX_LENGTH;
    static final ValueShape NONE = of(Kind.NONE);

    /** The kinds of value. Where two meet, H2 converts both to the one that is listed later. */
    public enum Kind {
        NONE,
        TEXT,
        BYTES,
        OTHER,
        BOOLEAN,
        INTEGER,
        BIGINT,
        DECIMAL,
        REAL,
        DOUBLE,
        DATE,
        LOCAL,
        ZONED;

        boolean isFloat() {
            return this == REAL || this == DOUBLE;
        }

        boolean isNumber() {
            return compareTo(BOOLEAN) >= 0 && compareTo(DOUBLE) <= 0;
        }

        boolean isLocal() {
            return this == DATE || this == LOCAL;
        }

        boolean isMoment() {
            return isLocal() || this == ZONED;
        }
    }

    static ValueShape of(Kind kind) {
        return of(kind, kind == Kind.NONE ? 0 : kind == Kind.INTEGER ? 10 : kind == Kind.BIGINT ? 19 : 40);
    }

    static ValueShape of(Kind kind, long size) {
        return new ValueShape(
                kind,
                (int) Math.min(size, kind == Kind.DECIMAL ? SqlProtocolLimits.DECIMAL_DIGITS : ANY_SIZE),
                Set.of(),
                kind != Kind.NONE);
    }

    public static ValueShape of(DeclaredType type) {
        return switch (type.type()) {
            case CHAR, VARCHAR, CLOB -> of(type.isText() ? Kind.TEXT : Kind.OTHER, type.size());
            case BINARY, VARBINARY, BLOB -> of(Kind.BYTES, type.size());
            case BOOLEAN -> of(Kind.BOOLEAN);
            case TINYINT, SMALLINT, INTEGER -> of(Kind.INTEGER);
            case BIGINT -> of(Kind.BIGINT);
            case NUMERIC -> of(Kind.DECIMAL, Math.max(type.size(), type.scale()));
            case REAL -> of(Kind.REAL);
            case DOUBLE -> of(Kind.DOUBLE);
            case DATE -> of(Kind.DATE);
            case TIME, TIME_WITH_TIME_ZONE, TIMESTAMP -> of(Kind.LOCAL);
            case TIMESTAMP_WITH_TIME_ZONE -> of(Kind.ZONED);
            default -> of(Kind.OTHER);
        };
    }

    static ValueShape of(Expression.Word word) {
        String sql = word.sql();
        if (sql.startsWith("X'")) {
            return of(Kind.BYTES, sql.length() / 2);
        }
        if (sql.charAt(0) > '9') {
            return sql.equals("TRUE") || sql.equals("FALSE") ? of(Kind.BOOLEAN) : NONE;
        }
        if (sql.contains(".") || sql.length() > 18) {
            return of(Kind.DECIMAL, sql.length() - 1L);
        }
        return of(Long.parseLong(sql) <= Integer.MAX_VALUE ? Kind.INTEGER : Kind.BIGINT);
    }

    public static ValueShape ofParameter(@Nullable Object value) {
        ValueShape shape = ofValue(value);
        return new ValueShape(shape.kind, shape.size, Set.of(), false);
    }

    /** Sizes are rounded up, so that the sets of a batch seldom differ. */
    private static ValueShape ofValue(@Nullable Object value) {
        if (value instanceof String text) {
            return of(Kind.TEXT, roundedUp(text.length(), SMALL, KEY));
        }
        if (value instanceof byte[] bytes) {
            return of(Kind.BYTES, roundedUp(bytes.length, SMALL, KEY));
        }
        if (value instanceof BigDecimal number) {
            int digits = Math.max(number.precision(), number.scale()) - Math.min(0, number.scale());
            return of(Kind.DECIMAL, roundedUp(digits, FloatFormatter.REAL_DIGITS, 100, 4 * DeclaredType.MAX_DIGITS));
        }
        if (value instanceof Number) {
            boolean whole = value instanceof Integer || value instanceof Long;
            boolean wide = value instanceof Long || value instanceof Double;
            return of(whole ? (wide ? Kind.BIGINT : Kind.INTEGER) : wide ? Kind.DOUBLE : Kind.REAL);
        }
        if (value instanceof Temporal) {
            return of(value instanceof OffsetDateTime ? Kind.ZONED : Kind.LOCAL);
        }
        return value == null ? NONE : of(value instanceof Boolean ? Kind.BOOLEAN : Kind.OTHER);
    }

    /** Whether SQL that was translated for this shape is also right for the other. */
    public boolean covers(ValueShape other) {
        return other.kind == Kind.NONE || (kind == other.kind && size >= other.size);
    }

    /** The shape after an operation that can give a date a time of day. */
    ValueShape withTime() {
        return kind == Kind.DATE ? new ValueShape(Kind.LOCAL, size, parameters, declared) : this;
    }

    public boolean isLongerThan(int length) {
        return size > length && (kind == Kind.TEXT || kind == Kind.BYTES);
    }

    private static int roundedUp(int size, int... steps) {
        return IntStream.of(steps).filter(step -> size <= step).findFirst().orElse(ANY_SIZE);
    }
}
