package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Encodes SQL values, each as a tag byte followed by its content. Every NaN is written alike, and a negative zero as
 * zero, so that values which SQL calls equal do not give different digests.
 *
 * <pre>
 * Tag        Value                           Content
 * 0, 1       null; boolean                   nothing; 1 byte
 * 2, 3       integer of 32 or 64 bits        4 or 8 bytes
 * 4, 5       floating point                  IEEE 754
 * 6          decimal                         the scale, then the unscaled value in two's complement
 * 7, 8       text in UTF-8; bytes            a count and the bytes
 * 9, 10, 11  date; time; timestamp           days since 1970 (8 bytes); nanoseconds of the day (8); both
 * 12, 13     time or timestamp with a zone   the local value, then the offset in seconds
 * 14         UUID                            16 bytes
 * </pre>
 */
public final class SqlValueFormat {
    private static final int NULL = 0;
    private static final int BOOLEAN = 1;
    private static final int INTEGER = 2;
    private static final int LONG = 3;
    private static final int FLOAT = 4;
    private static final int DOUBLE = 5;
    private static final int DECIMAL = 6;
    private static final int STRING = 7;
    private static final int BYTES = 8;
    private static final int DATE = 9;
    private static final int TIME = 10;
    private static final int TIMESTAMP = 11;
    private static final int OFFSET_TIME = 12;
    private static final int OFFSET_TIMESTAMP = 13;
    private static final int UUID_BITS = 14;

    private SqlValueFormat() {}

    /** Writes one of the values that {@link SqlType} lists, or null, and returns the writer. */
    public static ByteWriter write(ByteWriter out, @Nullable Object value) {
        if (value == null) {
            out.putByte(NULL);
        } else if (value instanceof Integer number) {
            out.putByte(INTEGER).putInt(number);
        } else if (value instanceof String text) {
            out.putByte(STRING).putString(text);
        } else if (value instanceof Long number) {
            out.putByte(LONG).putLong(number);
        } else if (value instanceof BigDecimal number) {
            out.putByte(DECIMAL)
                    .putInt(number.scale())
                    .putBytes(number.unscaledValue().toByteArray());
        } else if (value instanceof Boolean flag) {
            out.putByte(BOOLEAN).putBoolean(flag);
        } else if (value instanceof Float number) {
            out.putByte(FLOAT).putInt(Float.floatToIntBits(number + 0.0f));
        } else if (value instanceof Double number) {
            out.putByte(DOUBLE).putLong(Double.doubleToLongBits(number + 0.0));
        } else if (value instanceof byte[] bytes) {
            out.putByte(BYTES).putBytes(bytes);
        } else if (value instanceof UUID uuid) {
            out.putByte(UUID_BITS).putUuid(uuid);
        } else {
            writeTemporal(out, value);
        }
        return out;
    }

    static ByteWriter writeList(ByteWriter out, List<@Nullable Object> values) {
        out.putInt(values.size());
        for (Object value : values) {
            write(out, value);
        }
        return out;
    }

    private static void writeTemporal(ByteWriter out, Object value) {
        if (value instanceof LocalDate date) {
            out.putByte(DATE).putLong(date.toEpochDay());
        } else if (value instanceof LocalTime time) {
            out.putByte(TIME).putLong(time.toNanoOfDay());
        } else if (value instanceof LocalDateTime stamp) {
            writeTimestamp(out.putByte(TIMESTAMP), stamp);
        } else if (value instanceof OffsetTime time) {
            out.putByte(OFFSET_TIME)
                    .putLong(time.toLocalTime().toNanoOfDay())
                    .putInt(time.getOffset().getTotalSeconds());
        } else if (value instanceof OffsetDateTime stamp) {
            writeTimestamp(out.putByte(OFFSET_TIMESTAMP), stamp.toLocalDateTime())
                    .putInt(stamp.getOffset().getTotalSeconds());
        } else {
            throw new IllegalArgumentException("A " + value.getClass().getName() + " is not an SQL value.");
        }
    }

    private static ByteWriter writeTimestamp(ByteWriter out, LocalDateTime stamp) {
        return out.putLong(stamp.toLocalDate().toEpochDay())
                .putLong(stamp.toLocalTime().toNanoOfDay());
    }

    @SuppressWarnings("NullAway") // It does not see that the decoder's type argument allows null.
    static List<@Nullable Object> readList(ByteReader in, int most) throws MalformedException {
        return in.<@Nullable Object>getList(most, SqlValueFormat::read);
    }

    /** Reads a value, which is null for SQL's NULL. */
    public static @Nullable Object read(ByteReader in) throws MalformedException {
        int tag = in.getByte();
        try {
            return switch (tag) {
                case NULL -> null;
                case BOOLEAN -> in.getBoolean();
                case INTEGER -> in.getInt();
                case LONG -> in.getLong();
                case FLOAT -> Float.intBitsToFloat(in.getInt());
                case DOUBLE -> Double.longBitsToDouble(in.getLong());
                case DECIMAL -> readDecimal(in);
                case STRING -> in.getString();
                case BYTES -> in.getBytes();
                case DATE -> LocalDate.ofEpochDay(in.getLong());
                case TIME -> readTime(in);
                case TIMESTAMP -> readTimestamp(in);
                case OFFSET_TIME -> OffsetTime.of(readTime(in), ZoneOffset.ofTotalSeconds(in.getInt()));
                case OFFSET_TIMESTAMP -> OffsetDateTime.of(readTimestamp(in), ZoneOffset.ofTotalSeconds(in.getInt()));
                case UUID_BITS -> in.getUuid();
                default -> throw new MalformedException("value tag " + tag + " is unknown");
            };
        } catch (DateTimeException e) {
            throw new MalformedException("a date or time is out of range");
        }
    }

    private static BigDecimal readDecimal(ByteReader in) throws MalformedException {
        int scale = in.getInt();
        byte[] unscaled = in.getBytes(SqlProtocolLimits.DECIMAL_DIGITS / 2);
        if (unscaled.length == 0 || Math.abs((long) scale) > SqlProtocolLimits.DECIMAL_DIGITS) {
            throw new MalformedException("a decimal is out of range");
        }
        return new BigDecimal(new BigInteger(unscaled), scale);
    }

    private static LocalTime readTime(ByteReader in) throws MalformedException {
        return LocalTime.ofNanoOfDay(in.getLong());
    }

    private static LocalDateTime readTimestamp(ByteReader in) throws MalformedException {
        return LocalDateTime.of(LocalDate.ofEpochDay(in.getLong()), readTime(in));
    }
}
