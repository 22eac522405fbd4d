package io.quorate.sql.h2.translate;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.function.Predicate;

/**
 * Writes floating-point numbers with the same digits on every JDK. H2 uses {@link Double#toString}, whose digits
 * changed in JDK 19, so replicas on different JDKs would otherwise store different texts.
 */
final class FloatFormatter {
    /** Two different decimals of at most this many digits never round to the same REAL. */
    static final int REAL_DIGITS = 6;

    private static final int DOUBLE_DIGITS = 15;

    private FloatFormatter() {}

    static String text(double number) {
        return text(
                number,
                Double.toString(number),
                Math.abs(number) < Double.MIN_NORMAL ? 0 : DOUBLE_DIGITS,
                digits -> Double.parseDouble(digits) == number);
    }

    static String text(float number) {
        return text(
                number,
                Float.toString(number),
                Math.abs(number) < Float.MIN_NORMAL ? 0 : REAL_DIGITS,
                digits -> Float.parseFloat(digits) == number);
    }

    /**
     * Rounds the exact value to the fewest digits that parse back to the same number.
     *
     * @param jdks the text that this JDK gives
     * @param unique up to this many digits, the JDK's text is the right one and is used
     */
    private static String text(double number, String jdks, int unique, Predicate<String> readsBack) {
        if (number == 0 || !Double.isFinite(number)) {
            return jdks;
        }
        BigDecimal known = new BigDecimal(jdks).stripTrailingZeros();
        if (known.precision() <= unique) {
            return spell(known);
        }
        BigDecimal exact = new BigDecimal(number);
        for (int digits = Math.max(2, unique); ; digits++) {
            BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
            if (readsBack.test(rounded.toString())) {
                return spell(rounded);
            }
        }
    }

    private static String spell(BigDecimal rounded) {
        BigDecimal number = rounded.stripTrailingZeros();
        int exponent = number.precision() - number.scale() - 1;
        boolean plain = exponent >= -3 && exponent < 7;
        String digits = (plain ? number : number.scaleByPowerOfTen(-exponent)).toPlainString();
        return digits + (digits.contains(".") ? "" : ".0") + (plain ? "" : "E" + exponent);
    }
}
