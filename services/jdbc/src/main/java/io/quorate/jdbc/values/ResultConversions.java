package io.quorate.jdbc.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.SqlEncoding;
import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.protocol.SqlType;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns a value of the protocol into the class that an application asks for. A number that does not fit is an error. */
public final class ResultConversions {
    private static final int LONG_DIGITS = 19;

    private interface Conversion {
        Object apply(Object value) throws SQLException;
    }

    private static final Map<Class<?>, Conversion> BY_CLASS = Map.ofEntries(
            to(String.class, ResultConversions::toText),
            to(Boolean.class, ResultConversions::toBoolean),
            to(Byte.class, value -> (byte) toWhole(value, Byte.MIN_VALUE, Byte.MAX_VALUE)),
            to(Short.class, value -> (short) toWhole(value, Short.MIN_VALUE, Short.MAX_VALUE)),
            to(Integer.class, value -> (int) toWhole(value, Integer.MIN_VALUE, Integer.MAX_VALUE)),
            to(Long.class, value -> toWhole(value, Long.MIN_VALUE, Long.MAX_VALUE)),
            to(Float.class, ResultConversions::toFloat),
            to(Double.class, ResultConversions::toDouble),
            to(BigDecimal.class, ResultConversions::toDecimal),
            to(
                    BigInteger.class,
                    value -> toDecimal(value).setScale(0, RoundingMode.HALF_UP).toBigInteger()),
            to(byte[].class, ResultConversions::toBytes),
            to(UUID.class, ResultConversions::toUuid),
            to(LocalDate.class, TemporalConversions::toLocalDate),
            to(
                    LocalTime.class,
                    value -> TemporalConversions.toOffsetDateTime(value).toLocalTime()),
            to(
                    LocalDateTime.class,
                    value -> TemporalConversions.toOffsetDateTime(value).toLocalDateTime()),
            to(
                    OffsetTime.class,
                    value -> TemporalConversions.toOffsetDateTime(value).toOffsetTime()),
            to(OffsetDateTime.class, TemporalConversions::toOffsetDateTime),
            to(
                    ZonedDateTime.class,
                    value -> TemporalConversions.toOffsetDateTime(value).toZonedDateTime()),
            to(
                    Instant.class,
                    value -> TemporalConversions.toOffsetDateTime(value).toInstant()),
            to(Date.class, value -> toDate(value, null)),
            to(Time.class, value -> toTime(value, null)),
            to(Timestamp.class, value -> toTimestamp(value, null)),
            to(java.util.Date.class, value -> toTimestamp(value, null)),
            to(Blob.class, value -> new MemoryBlob(toBytes(value))),
            to(Clob.class, value -> new MemoryClob(toText(value))),
            to(NClob.class, value -> new MemoryClob(toText(value))),
            to(InputStream.class, value -> new ByteArrayInputStream(toBytes(value))),
            to(Reader.class, value -> new StringReader(toText(value))));

    private ResultConversions() {}

    @SuppressWarnings("unchecked") // Each conversion gives its own class, and a primitive's stands for its wrapper.
    public static <T> T convert(Object value, Class<T> type) throws SQLException {
        Conversion conversion = BY_CLASS.get(
                type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type);
        if (conversion != null) {
            return (T) conversion.apply(value);
        }
        if (type.isInstance(value)) {
            return type.cast(value);
        }
        throw JdbcErrors.unsupported("conversion to " + type.getName());
    }

    /** The class that {@code getObject} gives for a type. */
    public static Class<?> defaultClass(SqlType type) {
        return switch (type) {
            case DATE -> Date.class;
            case TIME -> Time.class;
            case TIMESTAMP -> Timestamp.class;
            case BLOB -> Blob.class;
            case CLOB -> Clob.class;
            default -> type.valueClass();
        };
    }

    public static Date toDate(Object value, @Nullable Calendar zone) throws SQLException {
        return TemporalConversions.toDate(value, zone);
    }

    public static Time toTime(Object value, @Nullable Calendar zone) throws SQLException {
        return TemporalConversions.toTime(value, zone);
    }

    public static Timestamp toTimestamp(Object value, @Nullable Calendar zone) throws SQLException {
        return TemporalConversions.toTimestamp(value, zone);
    }

    static SQLException impossible(Object value, String target) {
        String kind = value instanceof String ? "text" : value.getClass().getSimpleName();
        return JdbcErrors.of(JdbcErrors.BAD_CONVERSION, "This " + kind + " cannot be read as a " + target + ".");
    }

    private static Map.Entry<Class<?>, Conversion> to(Class<?> type, Conversion conversion) {
        return Map.entry(type, conversion);
    }

    private static String toText(Object value) {
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        if (value instanceof Boolean flag) {
            return flag ? "TRUE" : "FALSE";
        }
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        return value instanceof Temporal temporal ? TemporalConversions.format(temporal) : value.toString();
    }

    private static boolean toBoolean(Object value) throws SQLException {
        if (value instanceof Boolean flag) {
            return flag;
        }
        return switch (value instanceof String text ? text.strip().toLowerCase(Locale.ROOT) : "") {
            case "true", "t", "yes", "y" -> true;
            case "false", "f", "no", "n" -> false;
            default -> toDecimal(value).signum() != 0;
        };
    }

    private static long toWhole(Object value, long min, long max) throws SQLException {
        if (value instanceof Integer || value instanceof Long) {
            long whole = ((Number) value).longValue();
            if (whole >= min && whole <= max) {
                return whole;
            }
        }
        BigDecimal number = toDecimal(value);
        if (number.precision() - number.scale() <= LONG_DIGITS) {
            BigInteger whole = number.setScale(0, RoundingMode.HALF_UP).toBigInteger();
            if (whole.bitLength() < Long.SIZE && whole.longValue() >= min && whole.longValue() <= max) {
                return whole.longValue();
            }
        }
        throw JdbcErrors.of(JdbcErrors.OUT_OF_RANGE, "The number is outside " + min + " to " + max + ".");
    }

    private static double toDouble(Object value) throws SQLException {
        if (value instanceof Double || value instanceof Float) {
            return ((Number) value).doubleValue();
        }
        double number = toDecimal(value).doubleValue();
        if (Double.isInfinite(number)) {
            throw JdbcErrors.of(JdbcErrors.OUT_OF_RANGE, "The number is too large for a double.");
        }
        return number;
    }

    private static float toFloat(Object value) throws SQLException {
        double number = toDouble(value);
        if (Float.isInfinite((float) number) && !Double.isInfinite(number)) {
            throw JdbcErrors.of(JdbcErrors.OUT_OF_RANGE, "The number is too large for a float.");
        }
        return (float) number;
    }

    private static BigDecimal toDecimal(Object value) throws SQLException {
        if (value instanceof BigDecimal number) {
            return number;
        }
        if (value instanceof Boolean flag) {
            return flag ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        String text = value instanceof Number || value instanceof String
                ? value.toString().strip()
                : "";
        try {
            return ParameterConversions.bounded(
                    new BigDecimal(text.length() > SqlProtocolLimits.DECIMAL_DIGITS ? "" : text));
        } catch (NumberFormatException e) {
            throw impossible(value, "number");
        }
    }

    private static byte[] toBytes(Object value) throws SQLException {
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        if (value instanceof String text) {
            return text.getBytes(UTF_8);
        }
        if (value instanceof UUID uuid) {
            return ByteWriter.growing(2 * Long.BYTES).putUuid(uuid).toBytes();
        }
        throw impossible(value, "string of bytes");
    }

    private static UUID toUuid(Object value) throws SQLException {
        if (value instanceof byte[] bytes && bytes.length == 2 * Long.BYTES) {
            return SqlEncoding.decode(bytes, "a UUID", ByteReader::getUuid);
        }
        try {
            return value instanceof UUID uuid
                    ? uuid
                    : UUID.fromString(value instanceof String text ? text.strip() : "");
        } catch (IllegalArgumentException e) {
            throw impossible(value, "UUID");
        }
    }
}
