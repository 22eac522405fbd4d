package io.quorate.sql.portable.translate.dialect;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SqlError;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.UUID;

/**
 * The type of a value or an expression in the portable dialect.
 *
 * @param name the type that a client is told
 * @param size the most digits, characters or bytes that an engine may meet. It can exceed what the name allows:
 *     INTEGER times INTEGER has 20 digits, and its range is checked only when it is read or stored.
 * @param bare whether it comes from a NUMERIC without a declared size, whose values lose their trailing zeros when
 *     they leave the engine
 * @param padded whether it is the result of a choice between a CHAR and other texts. Such values keep their
 *     trailing spaces, but comparisons ignore them.
 */
public record PortableType(SqlType name, int size, int scale, boolean bare, boolean padded) {
    /**
     * The names of the domains that each engine defines for its own types of text and bytes. A statement is charged by
     * the length of its SQL, so an existing log replays correctly only while these names keep their lengths.
     */
    public static final String TEXT_NAME = "\"$tx\"";

    public static final String BYTES_NAME = "\"$bin\"";
    public static final int MAX_VALUE_LENGTH = 1 << 24;
    public static final int MAX_COMPUTED_LENGTH = 1 << 28;
    public static final int MAX_SECOND_DIGITS = 6;

    /**
     * An integer type of at most this size is held in 64 bits. A computed integer of 19 digits might not fit, so
     * {@link #exact} gives it 20.
     */
    static final int LONG_DIGITS = 19;

    private static final int DIGITS_STEP = 10;
    private static final int LEAST_LENGTH = 64;

    public static final PortableType NULL = of(SqlType.NULL);
    public static final PortableType BOOLEAN = of(SqlType.BOOLEAN);
    public static final PortableType INTEGER = of(SqlType.INTEGER);
    public static final PortableType DOUBLE = of(SqlType.DOUBLE);
    public static final PortableType BIGINT = of(SqlType.BIGINT);

    /** Types whose values an engine holds and compares in one way. */
    public enum Family {
        NULL,
        BOOLEAN,
        EXACT,
        FLOAT,
        TEXT,
        BINARY,
        DATE,
        TIME,
        TIMESTAMP,
        UUID
    }

    public PortableType {
        if (familyOf(name) == Family.EXACT && size > DeclaredType.MAX_DIGITS) {
            throw SqlError.limit("the digits that a computed number may need", DeclaredType.MAX_DIGITS);
        }
        if (size > MAX_COMPUTED_LENGTH) {
            throw SqlError.limit("the characters that a computed text may need", MAX_COMPUTED_LENGTH);
        }
    }

    public PortableType(SqlType name, int size, int scale) {
        this(name, size, scale, false);
    }

    private PortableType(SqlType name, int size, int scale, boolean bare) {
        this(name, size, scale, bare, false);
    }

    public static PortableType of(DeclaredType declared) {
        Family family = familyOf(declared.type());
        if ((family == Family.TIME || family == Family.TIMESTAMP) && declared.scale() > MAX_SECOND_DIGITS) {
            throw DialectErrors.unsupported("A time finer than microseconds");
        }
        int size = family == Family.EXACT
                ? Math.max(declared.precision(), declared.scale())
                : Math.min(declared.size(), MAX_VALUE_LENGTH);
        return new PortableType(declared.type(), size, declared.scale(), declared.keepsDigits());
    }

    static PortableType of(SqlType name) {
        return of(DeclaredType.of(name));
    }

    /** The type that a value suggests. A parameter's size goes up in steps, so that its values share translations. */
    public static PortableType ofValue(Object value, boolean literal) {
        if (value instanceof Integer || value instanceof Long) {
            PortableType type = value instanceof Long ? BIGINT : INTEGER;
            return literal
                    ? new PortableType(
                            type.name(), PortableConversions.decimal(value).precision(), 0)
                    : type;
        }
        if (value instanceof BigDecimal number) {
            int whole = Math.max(1, number.precision() - number.scale());
            return exact(
                    SqlType.NUMERIC,
                    (whole + DIGITS_STEP - 1) / DIGITS_STEP * DIGITS_STEP,
                    Math.max(0, number.scale()));
        }
        if (value instanceof String || value instanceof byte[]) {
            int length = value instanceof String text ? text.length() : ((byte[]) value).length;
            int size = literal ? length : Math.max(LEAST_LENGTH, Integer.highestOneBit(Math.max(1, length - 1)) * 2);
            return new PortableType(value instanceof String ? SqlType.VARCHAR : SqlType.VARBINARY, size, 0);
        }
        for (SqlType name : SqlType.values()) {
            if (name.valueClass() == value.getClass()) {
                Family family = familyOf(name);
                return new PortableType(
                        name, 0, family == Family.TIME || family == Family.TIMESTAMP ? MAX_SECOND_DIGITS : 0);
            }
        }
        throw PortableConversions.unfit(value, "an SQL value");
    }

    public static PortableType text(long length) {
        return new PortableType(SqlType.VARCHAR, (int) Math.min(length, Integer.MAX_VALUE), 0);
    }

    /** The type of a computed exact number. */
    public static PortableType exact(SqlType name, int wholeDigits, int scale) {
        int size = Math.max(1, wholeDigits + scale);
        return new PortableType(name, name != SqlType.NUMERIC && size == LONG_DIGITS ? size + 1 : size, scale);
    }

    /** The type that holds the values of both, which are of one family or NULL. */
    public PortableType commonWith(PortableType other) {
        if (name == SqlType.NULL || other.name == SqlType.NULL || equals(other)) {
            return name == SqlType.NULL ? other : this;
        }
        SqlType wider = name.compareTo(other.name) > 0 ? name : other.name;
        int scales = Math.max(scale, other.scale);
        return new PortableType(wider, Math.max(whole(), other.whole()) + scales, scales, bare || other.bare);
    }

    /** This type, marked as {@link #bare} if the operand that it is computed from is. */
    public PortableType computedFrom(PortableType operand) {
        return new PortableType(name, size, scale, bare || operand.bare);
    }

    public boolean ignoresTrailingSpaces() {
        return name == SqlType.CHAR || padded;
    }

    public boolean isZoned() {
        return name == SqlType.TIMESTAMP_WITH_TIME_ZONE;
    }

    public Family family() {
        return familyOf(name);
    }

    public boolean isInteger() {
        return family() == Family.EXACT && name != SqlType.NUMERIC;
    }

    /** Whether an engine holds it in 64 bits. */
    public boolean isLong() {
        return isInteger() && size <= LONG_DIGITS;
    }

    public int whole() {
        return size - scale;
    }

    /** The SQL type in which an engine holds it. */
    public String sql() {
        return switch (family()) {
            case BOOLEAN, DATE, UUID -> family().name();
            case EXACT -> isLong() ? "BIGINT" : "NUMERIC(" + size + ", " + scale + ")";
            case FLOAT -> "DOUBLE PRECISION";
            case TEXT, NULL -> TEXT_NAME;
            case BINARY -> BYTES_NAME;
            case TIME, TIMESTAMP -> family().name() + "(" + MAX_SECOND_DIGITS + ")";
        };
    }

    /** The class of its values as an engine holds them. */
    public Class<?> heldClass() {
        return switch (family()) {
            case EXACT -> isLong() ? Long.class : BigDecimal.class;
            case TEXT, NULL -> String.class;
            case BINARY -> byte[].class;
            case FLOAT -> Double.class;
            case TIMESTAMP -> LocalDateTime.class;
            case BOOLEAN, DATE, TIME, UUID -> name.valueClass();
        };
    }

    /** The type as a client sees it. */
    public DeclaredType declared() {
        return isInteger() ? DeclaredType.of(name) : new DeclaredType(name, size, scale, List.of(), bare);
    }

    public ResultColumn describe(String label) {
        return new ResultColumn(
                label, label, "", name, declared().precision(), scale, ResultColumn.Nullability.UNKNOWN, false);
    }

    static Family familyOf(SqlType name) {
        return switch (name) {
            case NULL -> Family.NULL;
            case BOOLEAN -> Family.BOOLEAN;
            case TINYINT, SMALLINT, INTEGER, BIGINT, NUMERIC -> Family.EXACT;
            case REAL, DOUBLE -> Family.FLOAT;
            case CHAR, VARCHAR, CLOB -> Family.TEXT;
            case BINARY, VARBINARY, BLOB -> Family.BINARY;
            case DATE -> Family.DATE;
            case TIME -> Family.TIME;
            case TIMESTAMP, TIMESTAMP_WITH_TIME_ZONE -> Family.TIMESTAMP;
            case UUID -> Family.UUID;
            case TIME_WITH_TIME_ZONE, OTHER -> throw DialectErrors.unsupported("The type " + name.sqlName());
        };
    }
}
