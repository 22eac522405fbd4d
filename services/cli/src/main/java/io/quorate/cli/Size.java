package io.quorate.cli;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Numbers of bytes, spelled as in the settings. */
final class Size implements ITypeConverter<Long> {
    private static final Pattern FORM = Pattern.compile("(?i)(\\d{1,15}(?:\\.\\d{1,2})?) ?(?:([kmgt])(ib|b|)|b|)");
    private static final String UNITS = "KMGT";
    private static final BigDecimal LARGEST = BigDecimal.valueOf(1L << 37);

    @Override
    public Long convert(String text) {
        Matcher matcher = FORM.matcher(text.strip());
        if (!matcher.matches()) {
            throw new TypeConversionException("'" + text + "' is not a size such as 4096, 64MiB or 1.5GB");
        }
        BigDecimal bytes = new BigDecimal(matcher.group(1));
        if (matcher.group(2) != null) {
            int power = UNITS.indexOf(matcher.group(2).toUpperCase(Locale.ROOT)) + 1;
            bytes = bytes.multiply(BigDecimal.valueOf(matcher.group(3).equalsIgnoreCase("b") ? 1000 : 1024)
                    .pow(power));
        }
        if (bytes.compareTo(LARGEST) > 0) {
            throw new TypeConversionException("'" + text + "' is more than " + format(LARGEST.longValue()));
        }
        return bytes.longValue();
    }

    static String format(long bytes) {
        int power = Math.min(UNITS.length(), (63 - Long.numberOfLeadingZeros(Math.max(bytes, 1))) / 10);
        return power == 0
                ? bytes + " B"
                : String.format(
                        Locale.ROOT, "%.1f %ciB", (double) bytes / (1L << (10 * power)), UNITS.charAt(power - 1));
    }
}
