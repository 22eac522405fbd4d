package io.quorate.sql.portable.translate.dialect;

import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SqlError;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses, rounds and range-checks the dates and times of the portable dialect. A timestamp with a zone is kept as its
 * instant, in UTC.
 */
public final class DateTimeConversions {
    /** The first whole year of the Gregorian calendar. HSQLDB shifts earlier dates. */
    private static final int FIRST_YEAR = 1583;

    private static final int LAST_YEAR = 9999;
    private static final int NANO_DIGITS = 9;
    private static final String CLOCK = "(\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)";
    private static final Pattern STAMP =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T]" + CLOCK + " ?(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "YEAR",
            ChronoUnit.YEARS,
            "MONTH",
            ChronoUnit.MONTHS,
            "DAY",
            ChronoUnit.DAYS,
            "HOUR",
            ChronoUnit.HOURS,
            "MINUTE",
            ChronoUnit.MINUTES,
            "SECOND",
            ChronoUnit.SECONDS,
            "MILLISECOND",
            ChronoUnit.MILLIS);

    private DateTimeConversions() {}

    static Object to(DeclaredType type, Object value) {
        try {
            if (type.type() == SqlType.TIME) {
                LocalTime time = value instanceof LocalTime given
                        ? given
                        : value instanceof String text && text.trim().matches(CLOCK)
                                ? LocalTime.parse(text.trim())
                                : stamp(value).toLocalTime();
                LocalDateTime rounded = rounded(time.atDate(LocalDate.EPOCH), type.scale());
                // Rounding up must not carry the last moment of a day over to midnight.
                return rounded.toLocalDate().equals(LocalDate.EPOCH) ? rounded.toLocalTime() : cut(time, type.scale());
            }
            LocalDateTime stamp = type.type() == SqlType.DATE ? stamp(value) : rounded(stamp(value), type.scale());
            if (stamp.getYear() < FIRST_YEAR || stamp.getYear() > LAST_YEAR) {
                throw outOfRange();
            }
            return switch (type.type()) {
                case DATE -> stamp.toLocalDate();
                case TIMESTAMP -> stamp;
                default -> stamp.atOffset(ZoneOffset.UTC);
            };
        } catch (DateTimeException e) {
            throw invalid(type, value);
        }
    }

    /**
     * Applies the connection's zone to a value that is about to become a date or time, so that it has a zone only if
     * the type has one. As in PostgreSQL, a type without a zone ignores the offset in a text.
     */
    static Object inZone(DeclaredType type, Object value, ConnectionTimeZone zone) {
        PortableType.Family family = PortableType.familyOf(type.type());
        if (family != PortableType.Family.DATE
                && family != PortableType.Family.TIME
                && family != PortableType.Family.TIMESTAMP) {
            return value;
        }
        boolean zoned = type.type() == SqlType.TIMESTAMP_WITH_TIME_ZONE;
        try {
            Object given = value;
            if (value instanceof String text) {
                Matcher parts = STAMP.matcher(text.trim());
                given = !parts.matches() || (zoned && parts.group(3) != null) ? text : local(parts);
            }
            if (given instanceof OffsetDateTime stamp && !zoned) {
                return stamp.withOffsetSameInstant(zone.offsetAt(stamp.toEpochSecond()))
                        .toLocalDateTime();
            }
            return zoned && (given instanceof LocalDateTime || given instanceof LocalDate)
                    ? stamp(given).atOffset(zone.offsetOf(stamp(given)))
                    : given;
        } catch (DateTimeException e) {
            throw invalid(type, value);
        }
    }

    /** Adds an amount of a unit, such as DAY, to a date or timestamp. */
    public static Object plus(DeclaredType type, Object value, long amount, String field) {
        ChronoUnit unit = UNITS.get(field);
        if (unit == null) {
            throw DialectErrors.unsupported("Adding " + field);
        }
        try {
            return to(type, stamp(value).plus(amount, unit));
        } catch (DateTimeException | ArithmeticException e) {
            throw outOfRange();
        }
    }

    private static LocalDateTime stamp(Object value) {
        if (value instanceof LocalDateTime stamp) {
            return stamp;
        }
        if (value instanceof LocalDate date) {
            return date.atStartOfDay();
        }
        if (value instanceof OffsetDateTime stamp) {
            return stamp.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime();
        }
        if (!(value instanceof String text)) {
            throw PortableConversions.unfit(value, "a date or time");
        }
        Matcher parts = STAMP.matcher(text.trim());
        if (!parts.matches()) {
            throw new DateTimeException("unreadable");
        }
        return parts.group(3) == null ? local(parts) : stamp(local(parts).atOffset(ZoneOffset.of(parts.group(3))));
    }

    private static LocalDateTime local(Matcher parts) {
        return LocalDate.parse(parts.group(1))
                .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2)));
    }

    private static LocalDateTime rounded(LocalDateTime stamp, int scale) {
        LocalDateTime later = stamp.plusNanos(stepNanos(scale) / 2);
        return later.with(cut(later.toLocalTime(), scale));
    }

    private static LocalTime cut(LocalTime time, int scale) {
        return time.minusNanos(time.toNanoOfDay() % stepNanos(scale));
    }

    private static long stepNanos(int scale) {
        return BigInteger.TEN.pow(NANO_DIGITS - scale).longValue();
    }

    private static SqlError outOfRange() {
        return new SqlError("22008", "A year must be from " + FIRST_YEAR + " to " + LAST_YEAR + ".");
    }

    private static SqlError invalid(DeclaredType type, Object value) {
        return new SqlError(
                "22007",
                "'" + SqlError.excerpt(value.toString()) + "' is no valid "
                        + type.type().sqlName() + ".");
    }
}
