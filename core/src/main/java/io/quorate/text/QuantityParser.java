package io.quorate.text;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The one grammar of counts, sizes and durations, for settings and command lines alike: a number, optional spaces, and
 * a unit in any letter case, as in {@code 1_000}, {@code 1.5 GiB} or {@code 90 seconds}.
 *
 * <p>Digits may be grouped by underscores. A comma is refused, and so is a point before exactly three digits, because
 * {@code 1,000} and {@code 1.000} mean one in some countries and a thousand in others. Only {@link #durationArgument}
 * takes three decimals. A fraction of a byte or of a millisecond is dropped.
 */
public enum QuantityParser {
    COUNT("a whole number such as 100000", Map.of("", 1L)),
    BYTES(
            "a size such as 16MiB or 16777216",
            Map.of(
                    "|b|byte|bytes", 1L,
                    "k|ki|kib", 1L << 10,
                    "m|mi|mib", 1L << 20,
                    "g|gi|gib", 1L << 30,
                    "t|ti|tib", 1L << 40,
                    "kb", 1_000L,
                    "mb", 1_000_000L,
                    "gb", 1_000_000_000L,
                    "tb", 1_000_000_000_000L)),
    MILLIS(
            "a duration with its unit, such as 500ms, 10s, 5m, 1h or 90d",
            Map.of(
                    "ms|millis|milliseconds?",
                    1L,
                    "s|secs?|seconds?",
                    1_000L,
                    "m|mins?|minutes?",
                    60_000L,
                    "h|hours?",
                    3_600_000L,
                    "d|days?",
                    86_400_000L));

    private static final Pattern FORM = Pattern.compile("\\+?(\\d[\\d_]{0,30}(?:\\.\\d{1,9})?)\\h*([a-z]*)");
    private static final int AMBIGUOUS_DECIMALS = 3;
    private static final BigDecimal LARGEST_LONG = BigDecimal.valueOf(Long.MAX_VALUE);

    private final String expected;

    @SuppressWarnings("ImmutableEnumChecker") // The map is unmodifiable.
    private final Map<Pattern, Long> factors;

    QuantityParser(String expected, Map<String, Long> factors) {
        this.expected = expected;
        this.factors = factors.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(unit -> Pattern.compile(unit.getKey()), Map.Entry::getValue));
    }

    /**
     * Returns a parser that accepts the values from {@code least} to {@code most}, both included and written as a user
     * would write them. It throws an {@link IllegalArgumentException} that says what was expected.
     */
    public Function<String, Long> between(String least, String most) {
        BigDecimal lowest = require(least);
        BigDecimal highest = require(most);
        return text -> {
            BigDecimal value = require(text);
            if (value.compareTo(lowest) < 0 || value.compareTo(highest) > 0) {
                throw new IllegalArgumentException("expected a value from " + least + " to " + most);
            }
            return value.longValue();
        };
    }

    /** Returns the value in this constant's unit, capped at {@link Long#MAX_VALUE}, or empty if the text is not one. */
    public Optional<Long> parse(String text) {
        return read(text, "", false).map(QuantityParser::capped);
    }

    /**
     * Reads a duration that was typed on a command line. There a number without a unit is seconds, and {@code 0.250s}
     * is accepted, since scripts print seconds that way.
     */
    public static Optional<Duration> durationArgument(String text) {
        return MILLIS.read(text, "s", true).map(QuantityParser::capped).map(Duration::ofMillis);
    }

    /** Whether the text is a number without a unit, for a caller that would rather refuse that than assume seconds. */
    public static boolean lacksUnit(String text) {
        Matcher parts = FORM.matcher(text.strip());
        return parts.matches() && parts.group(2).isEmpty();
    }

    private static long capped(BigDecimal value) {
        return value.min(LARGEST_LONG).longValue();
    }

    private BigDecimal require(String text) {
        return read(text, "", false).orElseThrow(() -> new IllegalArgumentException("expected " + expected));
    }

    private Optional<BigDecimal> read(String text, String defaultUnit, boolean allowsThreeDecimals) {
        Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            return Optional.empty();
        }
        BigDecimal number = new BigDecimal(parts.group(1).replace("_", ""));
        if ((number.scale() == AMBIGUOUS_DECIMALS && !allowsThreeDecimals)
                || (this == COUNT && number.stripTrailingZeros().scale() > 0)) {
            return Optional.empty();
        }
        String unit = parts.group(2).isEmpty() ? defaultUnit : parts.group(2);
        return factors.entrySet().stream()
                .filter(factor -> factor.getKey().matcher(unit).matches())
                .map(factor -> number.multiply(BigDecimal.valueOf(factor.getValue())))
                .findAny();
    }
}
