package io.quorate.sql.h2;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.function.Predicate;

/** The digits of floating-point numbers. Those of {@link Double#toString} changed in JDK 19, and H2 uses them. */
final class Floats {
    /** Two decimals of so many digits never stand for the same number. */
    static final int REAL_DIGITS = 6;

    private static final int DOUBLE_DIGITS = 15;

    private Floats() {}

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

    /** The exact value, rounded to the fewest digits that read back. A JDK's own are those, if they are few. */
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
