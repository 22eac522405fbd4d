package io.quorate.jdbc.values;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.protocol.SqlType;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Converts a value that an application binds into a value of the protocol. Mutable values are copied and streams are
 * read at once, so that the replay at commit sends the same parameters as the first run.
 */
public final class ParameterConversions {
    /** No cluster takes a larger request, so a stream is not read beyond this. */
    private static final int STREAM_BYTES = 256 << 20;

    /** Passed in place of a stream's length, to read it to its end. */
    public static final long WHOLE = Long.MIN_VALUE;

    private static final Set<Class<?>> UNCHANGED = Set.of(
            Boolean.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            UUID.class,
            LocalDate.class,
            LocalTime.class,
            LocalDateTime.class,
            OffsetTime.class,
            OffsetDateTime.class);

    private ParameterConversions() {}

    public static @Nullable Object of(@Nullable Object given) throws SQLException {
        if (given == null || UNCHANGED.contains(given.getClass())) {
            return given;
        }
        if (given instanceof CharSequence || given instanceof Character) {
            return wellFormed(given.toString());
        }
        if (given instanceof Byte || given instanceof Short) {
            return ((Number) given).intValue();
        }
        if (given instanceof BigDecimal number) {
            return bounded(number);
        }
        if (given instanceof BigInteger number) {
            return bounded(new BigDecimal(number));
        }
        if (given instanceof byte[] bytes) {
            return bytes.clone();
        }
        if (given instanceof Blob blob) {
            return read(blob.getBinaryStream(), blob.length());
        }
        if (given instanceof Clob clob) {
            return read(clob.getCharacterStream(), clob.length());
        }
        if (given instanceof InputStream stream) {
            return read(stream, WHOLE);
        }
        return given instanceof Reader reader ? read(reader, WHOLE) : ofTemporal(given);
    }

    /** The value as one of {@link Types}. Types with no class of their own are left to the database to convert. */
    public static @Nullable Object of(@Nullable Object given, int jdbcType) throws SQLException {
        Object value = of(given);
        if (value == null) {
            return null;
        }
        Class<?> target = switch (jdbcType) {
            case Types.OTHER, Types.JAVA_OBJECT, Types.NULL -> Object.class;
            case Types.BIT -> Boolean.class;
            case Types.FLOAT -> Double.class;
            case Types.DECIMAL -> BigDecimal.class;
            case Types.LONGVARCHAR, Types.NCHAR, Types.NVARCHAR, Types.LONGNVARCHAR, Types.NCLOB -> String.class;
            case Types.LONGVARBINARY -> byte[].class;
            default ->
                Stream.of(SqlType.values())
                        .filter(type -> type.jdbcType() == jdbcType)
                        .findFirst()
                        .orElseThrow(() -> JdbcErrors.unsupported("parameters of JDBC type " + jdbcType))
                        .valueClass();
        };
        // An instant keeps its offset, because only the database knows whether its column stores one.
        boolean instant = jdbcType == Types.TIMESTAMP && value instanceof OffsetDateTime;
        return instant || target.isInstance(value) ? value : ResultConversions.convert(value, target);
    }

    public static byte @Nullable [] read(@Nullable InputStream stream, long length) throws SQLException {
        if (stream == null) {
            return null;
        }
        try {
            byte[] bytes = stream.readNBytes(amount(length));
            requireLength(bytes.length, length);
            return bytes;
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    public static @Nullable String read(@Nullable Reader reader, long length) throws SQLException {
        if (reader == null) {
            return null;
        }
        int wanted = amount(length);
        StringBuilder text = new StringBuilder();
        char[] chunk = new char[8192];
        try {
            for (int read = 0; read >= 0 && text.length() < wanted; ) {
                read = reader.read(chunk, 0, Math.min(chunk.length, wanted - text.length()));
                text.append(chunk, 0, Math.max(read, 0));
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
        requireLength(text.length(), length);
        return wellFormed(text.toString());
    }

    /**
     * Returns the text, or refuses it if it has half of a surrogate pair, which UTF-8 would silently turn into a
     * question mark.
     */
    public static String wellFormed(String text) throws SQLException {
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i))) {
                throw JdbcErrors.of(
                        JdbcErrors.BAD_CHARACTER, "A text has half of a surrogate pair at index " + i + ".");
            }
        }
        return text;
    }

    static BigDecimal bounded(BigDecimal number) throws SQLException {
        if (Math.abs((long) number.scale()) > SqlProtocolLimits.DECIMAL_DIGITS
                || number.precision() > SqlProtocolLimits.DECIMAL_DIGITS) {
            throw JdbcErrors.of(
                    JdbcErrors.OUT_OF_RANGE,
                    "A decimal may have at most " + SqlProtocolLimits.DECIMAL_DIGITS + " digits.");
        }
        return number;
    }

    private static Object ofTemporal(Object given) throws SQLException {
        if (given instanceof Instant instant) {
            try {
                return instant.atOffset(ZoneOffset.UTC);
            } catch (DateTimeException e) {
                throw JdbcErrors.of(JdbcErrors.OUT_OF_RANGE, "The instant " + instant + " has no date.", e);
            }
        }
        if (given instanceof ZonedDateTime stamp) {
            return stamp.toOffsetDateTime();
        }
        if (given instanceof Calendar calendar) {
            return LegacyDateTimes.local(calendar.getTime(), calendar);
        }
        if (given instanceof java.util.Date instant) {
            LocalDateTime stamp = LegacyDateTimes.local(instant, null);
            return given instanceof Date ? stamp.toLocalDate() : given instanceof Time ? stamp.toLocalTime() : stamp;
        }
        throw JdbcErrors.unsupported("parameters of " + given.getClass());
    }

    private static int amount(long length) throws SQLException {
        if (length == WHOLE) {
            return STREAM_BYTES + 1;
        }
        JdbcErrors.requireNotNegative(length, "length of a stream");
        requireLength(length, length);
        return (int) length;
    }

    private static void requireLength(long actual, long stated) throws SQLException {
        if (actual > STREAM_BYTES) {
            throw JdbcErrors.of(JdbcErrors.LIMIT, "A parameter may have at most " + STREAM_BYTES + " bytes.");
        }
        if (stated != WHOLE && actual != stated) {
            throw JdbcErrors.of(
                    JdbcErrors.BAD_ARGUMENT, "A stream of length " + stated + " ended after " + actual + ".");
        }
    }

    private static SQLException unreadable(IOException cause) {
        return JdbcErrors.of(JdbcErrors.GENERAL, "A parameter's stream cannot be read: " + cause.getMessage(), cause);
    }
}
