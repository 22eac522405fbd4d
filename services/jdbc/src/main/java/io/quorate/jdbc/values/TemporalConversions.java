package io.quorate.jdbc.values;

import java.sql.Date;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Converts dates and times to one another, and to and from text. Where a value without an offset needs one, it is taken
 * to be in the JVM's zone, which is also the zone that the driver sends to the replicas.
 */
final class TemporalConversions {
    private static final DateTimeFormatter DATE = DateTimeFormatter.ISO_LOCAL_DATE;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ISO_LOCAL_TIME;
    private static final DateTimeFormatter ZONED_TIME = new DateTimeFormatterBuilder()
            .append(TIME)
            .optionalStart()
            .appendOffset("+HH:mm:ss", "+00")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);
    private static final DateTimeFormatter STAMP = new DateTimeFormatterBuilder()
            .append(DATE)
            .optionalStart()
            .appendLiteral(' ')
            .append(ZONED_TIME)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private TemporalConversions() {}

    static String format(Temporal value) {
        if (value instanceof LocalDate) {
            return DATE.format(value);
        }
        return (value.isSupported(ChronoField.EPOCH_DAY) ? STAMP : ZONED_TIME).format(value);
    }

    static OffsetDateTime toOffsetDateTime(Object given) throws SQLException {
        Object value = parsed(given);
        if (value instanceof OffsetDateTime stamp) {
            return stamp;
        }
        if (value instanceof LocalDateTime stamp) {
            return inOwnZone(stamp);
        }
        if (value instanceof LocalDate date) {
            return inOwnZone(date.atStartOfDay());
        }
        if (value instanceof LocalTime time) {
            return inOwnZone(time.atDate(LocalDate.EPOCH));
        }
        if (value instanceof OffsetTime time) {
            return time.atDate(LocalDate.EPOCH);
        }
        throw ResultConversions.impossible(given, "date or time");
    }

    static LocalDate toLocalDate(Object given) throws SQLException {
        Object value = parsed(given);
        if (value instanceof LocalTime || value instanceof OffsetTime) {
            throw ResultConversions.impossible(given, "date");
        }
        return toOffsetDateTime(value).toLocalDate();
    }

    static Timestamp toTimestamp(Object given, @Nullable Calendar zone) throws SQLException {
        Object value = parsed(given);
        OffsetDateTime stamp = toOffsetDateTime(value);
        return hasOffset(value)
                ? Timestamp.from(stamp.toInstant())
                : LegacyDateTimes.timestamp(stamp.toLocalDateTime(), zone);
    }

    static Date toDate(Object given, @Nullable Calendar zone) throws SQLException {
        return LegacyDateTimes.date(toLocalDate(seenFrom(parsed(given), zone)), zone);
    }

    static Time toTime(Object given, @Nullable Calendar zone) throws SQLException {
        return LegacyDateTimes.time(
                toOffsetDateTime(seenFrom(parsed(given), zone)).toLocalTime(), zone);
    }

    /**
     * Adds the offset of the JVM's zone. The local time stays as it is, even one that the zone skips when its clocks go
     * forward.
     */
    private static OffsetDateTime inOwnZone(LocalDateTime stamp) {
        return stamp.atOffset(ZoneId.systemDefault().getRules().getOffset(stamp));
    }

    private static Object seenFrom(Object value, @Nullable Calendar zone) throws SQLException {
        return hasOffset(value) ? LegacyDateTimes.local(toTimestamp(value, zone), zone) : value;
    }

    private static boolean hasOffset(Object value) {
        return value instanceof OffsetDateTime || value instanceof OffsetTime;
    }

    private static Object parsed(Object value) throws SQLException {
        if (!(value instanceof String written)) {
            return value;
        }
        String text = written.strip().replace('T', ' ').replace("Z", "+00");
        try {
            return text.indexOf(':') == 2
                    ? ZONED_TIME.parseBest(text, OffsetTime::from, LocalTime::from)
                    : STAMP.parseBest(text, OffsetDateTime::from, LocalDateTime::from, LocalDate::from);
        } catch (DateTimeException e) {
            throw ResultConversions.impossible(value, "date or time");
        }
    }
}
