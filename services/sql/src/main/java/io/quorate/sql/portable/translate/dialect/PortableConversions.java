package io.quorate.sql.portable.translate.dialect;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SqlError;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Converts values by the portable dialect's rules. The service does all rounding, truncating and refusing itself,
 * because each engine would do them differently.
 *
 * <p>A value has two forms: the one that a client sees, and the one that an engine holds. {@link #held} and
 * {@link #read} convert between them.
 */
public final class PortableConversions {
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,2000}(\\.\\d{0,2000})?|\\.\\d{1,2000})([eE][+-]?\\d{1,4})?");
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final MathContext DOUBLE_DIGITS = new MathContext(15);
    private static final MathContext REAL_DIGITS = new MathContext(6);

    private PortableConversions() {}

    /** Converts a value to a column's type. The connection's zone is used if only one of the two has a zone. */
    public static @Nullable Object to(DeclaredType type, @Nullable Object value, StatementSemantics semantics) {
        if (value == null || !semantics.currentRules()) {
            return to(type, value);
        }
        if (type.isInteger()
                && value instanceof String text
                && decimal(text).stripTrailingZeros().scale() > 0) {
            // Plain H2 and PostgreSQL round a number with a fraction, but refuse a text with one.
            throw unreadable(text, "a whole number");
        }
        return to(type, DateTimeConversions.inZone(type, value, semantics.zone()));
    }

    /** Converts a value to a column's type, with UTC as the zone. */
    public static @Nullable Object to(DeclaredType type, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        return switch (PortableType.familyOf(type.type())) {
            case BOOLEAN -> truth(value);
            case EXACT -> exact(type, value);
            case FLOAT -> floating(type.type(), value);
            case TEXT -> fitted(type, text(value));
            case BINARY -> bytes(type, value);
            case UUID -> uuid(value);
            case DATE, TIME, TIMESTAMP -> DateTimeConversions.to(type, value);
            case NULL -> throw unfit(value, "NULL");
        };
    }

    /**
     * Pads a CHAR to its declared length. An engine holds it without its trailing spaces, but a client gets it with
     * them.
     */
    public static @Nullable Object padded(PortableType type, @Nullable Object value) {
        return type.name() == SqlType.CHAR && value instanceof String text && text.length() < type.size()
                ? text + " ".repeat(type.size() - text.length())
                : value;
    }

    /** Converts a value from the form that an engine holds to the Java class of its type. */
    public static @Nullable Object read(PortableType type, @Nullable Object held) {
        if (held == null) {
            return null;
        }
        return switch (type.name()) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> integer(type.name(), held);
            case NUMERIC -> shown(decimal(held).setScale(type.scale(), RoundingMode.HALF_UP), type.bare());
            case REAL -> (Object) ((Double) held).floatValue();
            case TIMESTAMP_WITH_TIME_ZONE -> ((LocalDateTime) held).atOffset(ZoneOffset.UTC);
            default -> held;
        };
    }

    /** Converts a value of a type to the form that an engine holds. */
    public static @Nullable Object held(PortableType type, @Nullable Object value) {
        if (value instanceof Number number) {
            if (type.family() == PortableType.Family.FLOAT) {
                return number.doubleValue();
            }
            if (type.bare()) {
                return decimal(number).setScale(type.scale(), RoundingMode.HALF_UP);
            }
            return type.isLong() ? (Object) number.longValue() : decimal(number);
        }
        return value instanceof OffsetDateTime stamp ? stamp.toLocalDateTime() : value;
    }

    public static BigDecimal decimal(Object value) {
        if (value instanceof BigDecimal number) {
            return number;
        }
        if (value instanceof Integer || value instanceof Long) {
            return BigDecimal.valueOf(((Number) value).longValue());
        }
        if (value instanceof Number number) {
            // This rounds the exact value, because the text of a float differs between JDKs.
            return new BigDecimal(finite(number.doubleValue()))
                    .round(value instanceof Float ? REAL_DIGITS : DOUBLE_DIGITS)
                    .stripTrailingZeros();
        }
        if (!(value instanceof String text)) {
            throw unfit(value, "a number");
        }
        if (!NUMBER.matcher(text.trim()).matches()) {
            throw unreadable(text, "a number");
        }
        return new BigDecimal(text.trim());
    }

    public static String text(Object value) {
        if (value instanceof String text) {
            return text;
        }
        if (value instanceof Boolean truth) {
            return truth ? "TRUE" : "FALSE";
        }
        if (value instanceof Number) {
            return decimal(value).toPlainString();
        }
        if (value instanceof UUID || value instanceof LocalDate) {
            return value.toString();
        }
        throw unfit(value, "text");
    }

    /** Refuses the texts that not every engine can hold. */
    static String checked(String text) {
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (point == 0 || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)) {
                throw new SqlError("22021", "A text cannot hold the character 0, or half of a surrogate pair.");
            }
            i += Character.charCount(point);
        }
        return text;
    }

    public static String unpadded(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    static SqlError unfit(Object value, String wanted) {
        return new SqlError(
                "42804", "A value of class " + value.getClass().getSimpleName() + " cannot become " + wanted + ".");
    }

    static SqlError unreadable(String text, String wanted) {
        return new SqlError("22018", "'" + SqlError.excerpt(text) + "' is not " + wanted + ".");
    }

    private static Object exact(DeclaredType type, Object value) {
        if (type.isInteger()) {
            return integer(type.type(), value);
        }
        BigDecimal number = decimal(value).setScale(type.scale(), RoundingMode.HALF_UP);
        if (number.signum() != 0 && number.precision() > type.size()) {
            throw outOfRange(type.sql());
        }
        return shown(number, type.keepsDigits());
    }

    private static BigDecimal shown(BigDecimal number, boolean bare) {
        return bare
                ? number.setScale(Math.max(0, number.stripTrailingZeros().scale()), RoundingMode.UNNECESSARY)
                : number;
    }

    private static Object integer(SqlType type, Object value) {
        long number;
        try {
            number = value instanceof Long || value instanceof Integer
                    ? ((Number) value).longValue()
                    : decimal(value).setScale(0, RoundingMode.HALF_UP).longValueExact();
        } catch (ArithmeticException e) {
            throw outOfRange(type.sqlName());
        }
        if (type == SqlType.BIGINT) {
            return number;
        }
        if (number
                != (type == SqlType.TINYINT
                        ? (byte) number
                        : type == SqlType.SMALLINT ? (short) number : (int) number)) {
            throw outOfRange(type.sqlName());
        }
        return (int) number;
    }

    private static Object floating(SqlType type, Object value) {
        double number = value instanceof Double || value instanceof Float
                ? ((Number) value).doubleValue()
                : Double.parseDouble(decimal(value).toString());
        return type == SqlType.REAL ? (Object) (float) finite((float) number) : (Object) finite(number);
    }

    /** Refuses NaN and the infinities, and turns -0.0 into 0.0. Engines order NaN and the two zeros differently. */
    private static double finite(double number) {
        if (!Double.isFinite(number)) {
            throw new SqlError("22003", "A floating-point number must be finite.");
        }
        return number + 0.0;
    }

    private static String fitted(DeclaredType type, String given) {
        String text = checked(type.type() == SqlType.CHAR ? unpadded(given) : given);
        if (!type.labels().isEmpty() && !type.labels().contains(text)) {
            throw new SqlError("22030", "'" + SqlError.excerpt(text) + "' is not a value of its ENUM.");
        }
        requireLength(type, text.length());
        return text;
    }

    private static byte[] bytes(DeclaredType type, Object value) {
        if (!(value instanceof byte[] bytes)) {
            throw unfit(value, "bytes");
        }
        requireLength(type, bytes.length);
        return type.type() == SqlType.BINARY ? Arrays.copyOf(bytes, type.size()) : bytes;
    }

    private static void requireLength(DeclaredType type, int length) {
        int most = Math.min(type.size(), PortableType.MAX_VALUE_LENGTH);
        if (length > most) {
            throw new SqlError("22001", "A value of length " + length + " is too long: the most is " + most + ".");
        }
    }

    private static Boolean truth(Object value) {
        if (value instanceof Boolean truth) {
            return truth;
        }
        if (value instanceof Number) {
            return decimal(value).signum() != 0;
        }
        return switch (text(value).trim().toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "1" -> true;
            case "false", "f", "no", "0" -> false;
            default -> throw unreadable(text(value), "TRUE or FALSE");
        };
    }

    private static UUID uuid(Object value) {
        if (value instanceof UUID uuid) {
            return uuid;
        }
        if (value instanceof byte[] bytes && bytes.length == 2 * Long.BYTES) {
            ByteBuffer bits = ByteBuffer.wrap(bytes);
            return new UUID(bits.getLong(), bits.getLong());
        }
        if (!UUID_TEXT.matcher(text(value)).matches()) {
            throw unreadable(text(value), "a UUID");
        }
        return UUID.fromString(text(value));
    }

    private static SqlError outOfRange(String type) {
        return new SqlError("22003", "A number is out of range for " + type + ".");
    }
}
