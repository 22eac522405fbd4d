package io.quorate.jdbc.values;

import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/**
 * Converts between {@code java.time} and the date and time classes of {@code java.sql}. The latter are instants that
 * stand for a local date and time in some zone: the given calendar's, or else the JVM's. The conversion goes through a
 * calendar's fields, so that dates before the Gregorian reform of 1582 keep the day that was written.
 */
@SuppressWarnings("JavaUtilDate")
public final class LegacyDateTimes {
    private static final int NANOS_PER_MILLI = 1_000_000;

    private LegacyDateTimes() {}

    public static Date date(LocalDate date, @Nullable Calendar zone) {
        return new Date(millis(date.atStartOfDay(), zone));
    }

    public static Time time(LocalTime time, @Nullable Calendar zone) {
        return new Time(millis(time.atDate(LocalDate.EPOCH), zone));
    }

    public static Timestamp timestamp(LocalDateTime stamp, @Nullable Calendar zone) {
        Timestamp timestamp = new Timestamp(millis(stamp, zone));
        timestamp.setNanos(stamp.get(ChronoField.NANO_OF_SECOND));
        return timestamp;
    }

    /** The instant that a timestamp, a calendar or a plain {@code java.util.Date} stands for, or null for any other value. */
    public static @Nullable Timestamp instant(@Nullable Object value) {
        if (value instanceof Timestamp stamp) {
            return stamp;
        }
        if (value instanceof Calendar calendar) {
            return new Timestamp(calendar.getTimeInMillis());
        }
        return value instanceof java.util.Date date && !(value instanceof Date || value instanceof Time)
                ? new Timestamp(date.getTime())
                : null;
    }

    /** What the zone's clocks show at that instant. */
    public static LocalDateTime local(java.util.Date instant, @Nullable Calendar zone) {
        Calendar fields = calendar(zone);
        fields.setTime(instant);
        int year = fields.get(Calendar.YEAR);
        // Adding the days lets a leap day that only the Julian calendar has become the first of March.
        return LocalDate.of(
                        fields.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year,
                        fields.get(Calendar.MONTH) + 1,
                        1)
                .plusDays(fields.get(Calendar.DAY_OF_MONTH) - 1L)
                .atTime(
                        fields.get(Calendar.HOUR_OF_DAY),
                        fields.get(Calendar.MINUTE),
                        fields.get(Calendar.SECOND),
                        instant instanceof Timestamp exact
                                ? exact.getNanos()
                                : fields.get(Calendar.MILLISECOND) * NANOS_PER_MILLI);
    }

    public static ZoneOffset offset(java.util.Date instant, @Nullable Calendar zone) {
        return ZoneOffset.ofTotalSeconds(zoneOf(zone).getOffset(instant.getTime()) / 1000);
    }

    private static long millis(LocalDateTime stamp, @Nullable Calendar zone) {
        Calendar fields = calendar(zone);
        int year = stamp.getYear();
        fields.set(Calendar.ERA, year > 0 ? GregorianCalendar.AD : GregorianCalendar.BC);
        fields.set(
                year > 0 ? year : 1 - year,
                stamp.getMonthValue() - 1,
                stamp.getDayOfMonth(),
                stamp.getHour(),
                stamp.getMinute(),
                stamp.getSecond());
        fields.set(Calendar.MILLISECOND, stamp.get(ChronoField.MILLI_OF_SECOND));
        return fields.getTimeInMillis();
    }

    private static Calendar calendar(@Nullable Calendar zone) {
        return new GregorianCalendar(zoneOf(zone), Locale.ROOT);
    }

    private static TimeZone zoneOf(@Nullable Calendar zone) {
        return zone == null ? TimeZone.getDefault() : zone.getTimeZone();
    }
}
