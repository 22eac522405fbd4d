package io.quorate.settings;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a number with its unit. */
enum Units {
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

    /** Digits may be grouped by underscores. Commas, and three decimals, mean different things in different places. */
    private static final Pattern FORM = Pattern.compile("\\+?(\\d[\\d_]{0,30}(?:\\.\\d{1,2})?)\\h*([a-z]*)");

    private final String expected;

    @SuppressWarnings("ImmutableEnumChecker") // The map is unmodifiable.
    private final Map<Pattern, Long> factors;

    Units(String expected, Map<String, Long> factors) {
        this.expected = expected;
        this.factors = factors.entrySet().stream()
                .collect(Collectors.toUnmodifiableMap(unit -> Pattern.compile(unit.getKey()), Map.Entry::getValue));
    }

    /** A parser that accepts values from one bound to the other, which are written as a user would. */
    Function<String, Long> between(String least, String most) {
        BigDecimal lowest = read(least);
        BigDecimal highest = read(most);
        return text -> {
            BigDecimal value = read(text);
            if (value.compareTo(lowest) < 0 || value.compareTo(highest) > 0) {
                throw new IllegalArgumentException("expected a value from " + least + " to " + most);
            }
            return value.longValue();
        };
    }

    private BigDecimal read(String text) {
        Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
        if (parts.matches()) {
            BigDecimal number = new BigDecimal(parts.group(1).replace("_", ""));
            for (Map.Entry<Pattern, Long> unit : factors.entrySet()) {
                boolean divisible =
                        unit.getValue() > 1 || number.stripTrailingZeros().scale() <= 0;
                if (divisible && unit.getKey().matcher(parts.group(2)).matches()) {
                    return number.multiply(BigDecimal.valueOf(unit.getValue()));
                }
            }
        }
        throw new IllegalArgumentException("expected " + expected);
    }
}
