package io.quorate.jdbc.protocol;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The encoding of a value: a tag, then its content. There is one NaN and no negative zero. */
final class Values {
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

    private Values() {}

    static void write(Encoder out, @Nullable Object value) {
        if (value == null) {
            out.writeByte(NULL);
        } else if (value instanceof Integer number) {
            out.writeByte(INTEGER).writeInt(number);
        } else if (value instanceof String text) {
            out.writeByte(STRING).writeString(text);
        } else if (value instanceof Long number) {
            out.writeByte(LONG).writeLong(number);
        } else if (value instanceof BigDecimal number) {
            out.writeByte(DECIMAL)
                    .writeInt(number.scale())
                    .writeBytes(number.unscaledValue().toByteArray());
        } else if (value instanceof Boolean flag) {
            out.writeByte(BOOLEAN).writeFlag(flag);
        } else if (value instanceof Float number) {
            out.writeByte(FLOAT).writeInt(Float.floatToIntBits(number + 0.0f));
        } else if (value instanceof Double number) {
            out.writeByte(DOUBLE).writeLong(Double.doubleToLongBits(number + 0.0));
        } else if (value instanceof byte[] bytes) {
            out.writeByte(BYTES).writeBytes(bytes);
        } else if (value instanceof UUID uuid) {
            out.writeByte(UUID_BITS).writeUuid(uuid);
        } else {
            writeTemporal(out, value);
        }
    }

    private static void writeTemporal(Encoder out, Object value) {
        if (value instanceof LocalDate date) {
            out.writeByte(DATE).writeLong(date.toEpochDay());
        } else if (value instanceof LocalTime time) {
            out.writeByte(TIME).writeLong(time.toNanoOfDay());
        } else if (value instanceof LocalDateTime stamp) {
            writeTimestamp(out.writeByte(TIMESTAMP), stamp);
        } else if (value instanceof OffsetTime time) {
            out.writeByte(OFFSET_TIME)
                    .writeLong(time.toLocalTime().toNanoOfDay())
                    .writeInt(time.getOffset().getTotalSeconds());
        } else if (value instanceof OffsetDateTime stamp) {
            writeTimestamp(out.writeByte(OFFSET_TIMESTAMP), stamp.toLocalDateTime())
                    .writeInt(stamp.getOffset().getTotalSeconds());
        } else {
            throw new IllegalArgumentException("A " + value.getClass().getName() + " is not an SQL value.");
        }
    }

    private static Encoder writeTimestamp(Encoder out, LocalDateTime stamp) {
        return out.writeLong(stamp.toLocalDate().toEpochDay())
                .writeLong(stamp.toLocalTime().toNanoOfDay());
    }

    static @Nullable Object read(Decoder in) {
        int tag = in.readByte();
        try {
            return switch (tag) {
                case NULL -> null;
                case BOOLEAN -> in.readFlag();
                case INTEGER -> in.readInt();
                case LONG -> in.readLong();
                case FLOAT -> Float.intBitsToFloat(in.readInt());
                case DOUBLE -> Double.longBitsToDouble(in.readLong());
                case DECIMAL -> readDecimal(in);
                case STRING -> in.readString();
                case BYTES -> in.readBytes(Integer.MAX_VALUE);
                case DATE -> LocalDate.ofEpochDay(in.readLong());
                case TIME -> readTime(in);
                case TIMESTAMP -> readTimestamp(in);
                case OFFSET_TIME -> OffsetTime.of(readTime(in), ZoneOffset.ofTotalSeconds(in.readInt()));
                case OFFSET_TIMESTAMP -> OffsetDateTime.of(readTimestamp(in), ZoneOffset.ofTotalSeconds(in.readInt()));
                case UUID_BITS -> in.readUuid();
                default -> throw in.malformed("value tag " + tag + " is unknown");
            };
        } catch (DateTimeException e) {
            throw in.malformed("a date or time is out of range");
        }
    }

    private static BigDecimal readDecimal(Decoder in) {
        int scale = in.readInt();
        byte[] unscaled = in.readBytes(Limits.DECIMAL_DIGITS / 2);
        if (unscaled.length == 0 || Math.abs((long) scale) > Limits.DECIMAL_DIGITS) {
            throw in.malformed("a decimal is out of range");
        }
        return new BigDecimal(new BigInteger(unscaled), scale);
    }

    private static LocalTime readTime(Decoder in) {
        return LocalTime.ofNanoOfDay(in.readLong());
    }

    private static LocalDateTime readTimestamp(Decoder in) {
        return LocalDateTime.of(LocalDate.ofEpochDay(in.readLong()), readTime(in));
    }
}
