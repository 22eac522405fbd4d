package io.quorate.cli.io;

import io.quorate.text.QuantityParser;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * The picocli converters for numbers, durations, sizes and encodings. They add the command's limits and messages to the grammar of
 * {@link QuantityParser}.
 *
 * <p>They are classes and not lambdas, because Java 17 can crash when it writes a class archive with a lambda whose
 * interface is in picocli's old class format (JDK-8274944).
 */
public final class ArgumentConverters {
    private static final long LARGEST_SIZE = 1L << 37;
    private static final Duration LONGEST = Duration.ofDays(7);

    private ArgumentConverters() {}

    public static final class LongNumber implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return whole(text, Long.MIN_VALUE, Long.MAX_VALUE);
        }
    }

    public static final class IntNumber implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return (int) whole(text, Integer.MIN_VALUE, Integer.MAX_VALUE);
        }
    }

    /** A duration of up to a week, such as a timeout. A number without a unit is seconds. */
    public static final class ShortDuration implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return duration(text, LONGEST);
        }
    }

    /**
     * A duration of up to ten years, or {@code 0} or {@code off}. It needs its unit, since a bare 7 is as likely to
     * mean days as seconds.
     */
    public static final class LongDuration implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            if (text.equals("0") || text.equalsIgnoreCase("off")) {
                return Duration.ZERO;
            }
            if (QuantityParser.lacksUnit(text)) {
                throw new TypeConversionException("'" + text + "' needs a unit: ms, s, m, h or d");
            }
            return duration(text, Duration.ofDays(3650));
        }
    }

    /** A number of bytes, up to 128 GiB. */
    public static final class ByteSize implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            long bytes = QuantityParser.BYTES
                    .parse(text)
                    .orElseThrow(() ->
                            new TypeConversionException("'" + text + "' is not a size such as 4096, 64MiB or 1.5GB"));
            if (bytes > LARGEST_SIZE) {
                throw new TypeConversionException("'" + text + "' is more than " + format(LARGEST_SIZE));
            }
            return bytes;
        }

        /** Prints a size with one decimal, in the largest binary unit that it fills. */
        public static String format(long bytes) {
            String prefixes = "KMGT";
            int power = Math.min(prefixes.length(), (63 - Long.numberOfLeadingZeros(Math.max(bytes, 1))) / 10);
            return power == 0
                    ? bytes + " B"
                    : String.format(
                            Locale.ROOT,
                            "%.1f %ciB",
                            (double) bytes / (1L << (10 * power)),
                            prefixes.charAt(power - 1));
        }
    }

    /** The name of a text's encoding. */
    public static final class Encoding implements ITypeConverter<Charset> {
        @Override
        public Charset convert(String text) {
            try {
                return Charset.forName(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException("'" + text + "' is not an encoding such as UTF-8, UTF-16LE or"
                        + " windows-1252 (which Windows calls ANSI in Western Europe and the Americas)");
            }
        }
    }

    private static long whole(String text, long least, long most) {
        if (!text.strip().matches("[+-]?\\d{1,100}")) {
            throw new TypeConversionException("'" + TerminalText.oneLine(text) + "' is not a whole number");
        }
        BigInteger number = new BigInteger(text.strip());
        if (number.compareTo(BigInteger.valueOf(least)) < 0 || number.compareTo(BigInteger.valueOf(most)) > 0) {
            throw new TypeConversionException(number + " is not within " + least + " to " + most);
        }
        return number.longValue();
    }

    private static Duration duration(String text, Duration longest) {
        Duration duration = QuantityParser.durationArgument(text)
                .orElseThrow(
                        () -> new TypeConversionException("'" + text + "' is not a time such as 500ms, 10s, 2m or 1h"));
        if (duration.compareTo(longest) > 0) {
            throw new TypeConversionException("'" + text + "' is longer than " + longest.toDays() + " days");
        }
        return duration;
    }
}
