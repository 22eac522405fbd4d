package io.quorate.cli;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * Reads the numbers and times on a command line. The converters are classes because Java 17 can crash as it archives a
 * lambda whose interface has picocli's old class format (JDK-8274944).
 */
final class Quantities {
    private static final Pattern DURATION = Pattern.compile("(?i)(\\d{1,9}(?:\\.\\d{1,9})?) ?(ms|s|m|h|d|)");
    private static final Duration LONGEST = Duration.ofDays(7);

    private Quantities() {}

    static final class Whole implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return whole(text, Long.MIN_VALUE, Long.MAX_VALUE);
        }
    }

    static final class SmallWhole implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return (int) whole(text, Integer.MIN_VALUE, Integer.MAX_VALUE);
        }
    }

    static final class Time implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return duration(text, LONGEST);
        }
    }

    /** A time that may be years. It needs its unit, since a bare 7 is as likely to mean days as seconds. */
    static final class Period implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            if (text.equals("0") || text.equalsIgnoreCase("off")) {
                return Duration.ZERO;
            }
            if (text.strip().matches("[0-9.]+")) {
                throw new TypeConversionException("'" + text + "' needs a unit: ms, s, m, h or d");
            }
            return duration(text, Duration.ofDays(3650));
        }
    }

    private static long whole(String text, long least, long most) {
        if (!text.strip().matches("[+-]?\\d{1,100}")) {
            throw new TypeConversionException("'" + Text.oneLine(text) + "' is not a whole number");
        }
        BigInteger number = new BigInteger(text.strip());
        if (number.compareTo(BigInteger.valueOf(least)) < 0 || number.compareTo(BigInteger.valueOf(most)) > 0) {
            throw new TypeConversionException(number + " is not within " + least + " to " + most);
        }
        return number.longValue();
    }

    private static Duration duration(String text, Duration longest) {
        Matcher matcher = DURATION.matcher(text.strip());
        if (!matcher.matches()) {
            throw new TypeConversionException("'" + text + "' is not a time such as 500ms, 10s, 2m or 1h");
        }
        long unitMillis = switch (matcher.group(2).toLowerCase(Locale.ROOT)) {
            case "ms" -> 1;
            case "m" -> 60_000;
            case "h" -> 3_600_000;
            case "d" -> 86_400_000;
            default -> 1000;
        };
        Duration duration = Duration.ofMillis(new BigDecimal(matcher.group(1))
                .multiply(BigDecimal.valueOf(unitMillis))
                .longValue());
        if (duration.compareTo(longest) > 0) {
            throw new TypeConversionException("'" + text + "' is longer than " + longest.toDays() + " days");
        }
        return duration;
    }
}
