package io.quorate.sql.h2.translate;

import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SqlError;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.h2.value.Value;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/**
 * Checks and prepares a value before H2 converts it to another type, so that the conversion takes bounded time and
 * gives the same result on every JDK.
 */
public final class SafeConversions {
    private static final int MAX_CHARS = 2 * DeclaredType.MAX_DIGITS + 16;
    private static final int CHARS_PER_STEP = 32;
    private static final int FLOAT_STEPS = 8;
    private static final Pattern EXPONENT = Pattern.compile("[eE][+-]?0*+([0-9]++)$");
    private static final Pattern NAME = Pattern.compile("(?<![A-Za-z])(?!(?:UTC|GMT)(?![A-Za-z]))[A-Za-z]{2}");

    private SafeConversions() {}

    /**
     * Checks and charges for a text that H2 will parse as a number. Only ASCII is accepted, because which other
     * characters count as digits depends on the JDK.
     */
    public static String numeral(String text, StatementContext context) {
        if (text.length() > MAX_CHARS) {
            throw new SqlError("22003", "A text of more than " + MAX_CHARS + " characters is not read as a number.");
        }
        if (text.chars().anyMatch(c -> c > '~')) {
            throw new SqlError("22018", "A number must be written in ASCII: " + SqlError.excerpt(text));
        }
        Matcher exponent = EXPONENT.matcher(text.trim());
        int power = !exponent.find()
                ? 0
                : exponent.group(1).length() > 4 ? Integer.MAX_VALUE : Integer.parseInt(exponent.group(1));
        if (power > DeclaredType.MAX_DIGITS) {
            throw new SqlError("22003", "The exponent of a number may be at most " + DeclaredType.MAX_DIGITS + ".");
        }
        context.spend((text.length() + power) / (CHARS_PER_STEP / 2));
        return text;
    }

    /**
     * Checks a text that H2 will parse as a date or a time. Named zones are refused, because their rules differ between
     * JDK updates.
     */
    public static String moment(String text) {
        if (text.length() > ValueShape.SMALL
                || text.chars().anyMatch(c -> c > '~')
                || NAME.matcher(text).find()) {
            throw new SqlError(
                    "22007",
                    "A date or time must be in digits, and its zone an offset or UTC: " + SqlError.excerpt(text));
        }
        return text;
    }

    /** The text of any value, or null for NULL. */
    public static @Nullable String text(Value value, StatementContext context) {
        int type = value.getValueType();
        if (type != Value.DOUBLE && type != Value.REAL) {
            return value.getString();
        }
        double number = value.getDouble();
        context.spend(FLOAT_STEPS + (number == 0 ? 0 : Math.abs(Math.getExponent(number)) / 8));
        return type == Value.REAL ? FloatFormatter.text(value.getFloat()) : FloatFormatter.text(number);
    }

    /**
     * Prepares a value that is about to be stored in a column. The target is the column's type, as a constant of
     * {@link Value}.
     */
    public static Value forColumn(Value value, int target, StatementContext context) {
        int type = value.getValueType();
        if (type == Value.VARCHAR || type == Value.CHAR) {
            if (org.h2.value.DataType.isNumericType(target) || target == Value.BOOLEAN) {
                numeral(value.getString(), context);
            } else if (org.h2.value.DataType.isDateTimeType(target)) {
                moment(value.getString());
            } else if (target != Value.VARCHAR) {
                context.spend(value.getString().length() / CHARS_PER_STEP);
            }
        }
        boolean spelt = (type == Value.DOUBLE || type == Value.REAL)
                && (target == Value.NUMERIC || target == Value.VARCHAR || target == Value.CHAR);
        return spelt ? ValueVarchar.get(text(value, context)) : value;
    }
}
