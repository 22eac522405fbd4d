package io.quorate.sql.h2;

import io.quorate.jdbc.text.StableCaseMapping;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.LikePattern;
import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.h2.memory.H2ValueSizes;
import io.quorate.sql.h2.translate.SafeConversions;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SqlError;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.h2.value.Value;
import org.h2.value.ValueNull;
import org.jspecify.annotations.Nullable;

/**
 * The functions that translated SQL calls in place of H2's own. H2's versions read the local clock, counters or locale,
 * depend on the processor, or do work that nothing counts, so replicas that used them could diverge.
 *
 * <p>{@link H2Engine} registers every public method as the alias {@code "$name"}. The length of translated SQL is
 * charged in steps, so renaming a method would change how an existing log replays. If a primitive parameter would be
 * NULL, H2 returns NULL without calling the method.
 */
public final class MeteredDeterministicFunctions {
    /**
     * The methods that are not registered as deterministic, because H2 must neither fold their calls into constants nor
     * reuse the result of a query that calls them.
     */
    static final Set<String> VOLATILE = Set.of("next", "later", "rand", "uuid");

    private static final int MAX_TEXT_CHARS = 1 << 24;
    private static final int COMPARISONS_PER_STEP = 32;
    private static final int READ_BYTES_PER_STEP = 64;
    private static final int KEPT_BYTES_PER_STEP = 256;

    private MeteredDeterministicFunctions() {}

    /**
     * Charges for a row that no {@link MeteredIndex} has charged for. It stands in a WHERE clause, and is always true.
     */
    public static boolean step(int steps, double ignored) {
        H2Call call = H2Call.current();
        call.spend(steps + call.stepsPerRow);
        return true;
    }

    /**
     * Charges for a row that goes into a result, by the length of the given columns. Naming those columns also keeps H2
     * from calling it before it has the whole row.
     */
    public static boolean kept(int steps, Value... columns) {
        long bytes = 0;
        for (Value column : columns) {
            bytes += H2ValueSizes.length(column);
        }
        H2Call.current().spend(steps + bytes / KEPT_BYTES_PER_STEP);
        return true;
    }

    /**
     * Returns a greater number at each call, which serves as a last sort key for tied rows. The argument keeps H2 from
     * folding the call into a constant.
     */
    public static long arrival(int ignored) {
        return H2Call.current().arrivals++;
    }

    /** Charges for a text that H2 is about to scan, and returns it unchanged. */
    public static @Nullable String read(@Nullable String text) {
        onRead(text == null ? 0 : text.length());
        return text;
    }

    public static byte @Nullable [] bytes(byte @Nullable [] bytes) {
        onRead(bytes == null ? 0 : bytes.length);
        return bytes;
    }

    /**
     * Counts the memory of the text that H2 is about to make from a binary string. It costs no steps, as in release
     * 1.0.0.
     */
    public static byte @Nullable [] copied(byte @Nullable [] bytes) {
        H2Call.current().allocations.make(bytes == null ? 0 : 2L * bytes.length);
        return bytes;
    }

    public static @Nullable String numeral(@Nullable String text) {
        H2Call call = H2Call.current();
        return text == null ? null : call.check(() -> SafeConversions.numeral(text, call.context));
    }

    public static @Nullable String moment(@Nullable String text) {
        return text == null ? null : H2Call.current().check(() -> SafeConversions.moment(text));
    }

    public static @Nullable String digits(Value value) {
        H2Call call = H2Call.current();
        return call.check(() -> SafeConversions.text(value, call.context));
    }

    /** Limits the number of places that ROUND or TRUNC is given, because H2 computes ten to that power. */
    public static int places(int places) {
        if (Math.abs((long) places) > DeclaredType.MAX_DIGITS) {
            throw H2Call.current()
                    .stop(new SqlError("22003", "Round to at most " + DeclaredType.MAX_DIGITS + " places."));
        }
        return places;
    }

    public static long next(String counter) {
        return H2Call.current().draw(draws -> draws.next(counter));
    }

    public static OffsetDateTime now() {
        Instant time = H2Call.current().draw(AgreedValueSource::time);
        return time.atOffset(H2Call.zone().offsetAt(time.getEpochSecond()));
    }

    /**
     * The same as {@link #now}, but never folded into a constant. A column's default uses it, since H2 evaluates that
     * long after parsing it.
     */
    public static OffsetDateTime later() {
        return now();
    }

    public static double rand() {
        return random(AgreedValueSource::fraction);
    }

    public static UUID uuid() {
        return random(AgreedValueSource::uuid);
    }

    /** Charges for a text that H2 has made. */
    public static @Nullable String text(Value value) {
        String text = textOf(value);
        if (text != null) {
            H2Call.current().spend(text.length() / StatementContext.BYTES_PER_STEP);
            H2Call.current().allocations.make(2L * text.length());
        }
        return text;
    }

    /** The operator {@code ||}. */
    public static @Nullable String append(Value... parts) {
        return List.of(parts).contains(ValueNull.INSTANCE) ? null : concat(parts);
    }

    public static String concat(Value... parts) {
        return join("", parts);
    }

    /** The function CONCAT_WS. */
    public static String join(@Nullable String separator, Value... parts) {
        String between = separator == null ? "" : separator;
        List<String> texts = new ArrayList<>();
        long length = 0;
        for (Value part : parts) {
            String text = textOf(part);
            if (text != null) {
                length += text.length() + (texts.isEmpty() ? 0 : between.length());
                texts.add(text);
            }
        }
        make(length);
        return String.join(between, texts);
    }

    public static @Nullable String upper(@Nullable String text) {
        return text == null ? null : made(StableCaseMapping.upper(text));
    }

    public static @Nullable String lower(@Nullable String text) {
        return text == null ? null : made(StableCaseMapping.lower(text));
    }

    public static @Nullable String replace(@Nullable String text, @Nullable String sought) {
        return replace(text, sought, "");
    }

    public static @Nullable String replace(@Nullable String text, @Nullable String sought, @Nullable String with) {
        if (text == null || sought == null || with == null) {
            return null;
        }
        if (sought.isEmpty()) {
            return text;
        }
        search(text, sought);
        long length = text.length();
        for (int at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + sought.length())) {
            length += with.length() - sought.length();
        }
        make(length);
        return text.replace(sought, with);
    }

    public static @Nullable String repeat(@Nullable String text, int times) {
        if (text == null) {
            return null;
        }
        make((long) text.length() * Math.max(0, times));
        return text.repeat(Math.max(0, times));
    }

    public static @Nullable String lpad(@Nullable String text, int length) {
        return lpad(text, length, " ");
    }

    public static @Nullable String lpad(@Nullable String text, int length, @Nullable String filler) {
        return text == null || filler == null ? null : padding(text, length, filler) + cut(text, length);
    }

    public static @Nullable String rpad(@Nullable String text, int length) {
        return rpad(text, length, " ");
    }

    public static @Nullable String rpad(@Nullable String text, int length, @Nullable String filler) {
        return text == null || filler == null ? null : cut(text, length) + padding(text, length, filler);
    }

    public static @Nullable Integer locate(@Nullable String sought, @Nullable String text) {
        return locate(sought, text, 1);
    }

    /** A negative start counts from the end, and searches backwards. */
    public static @Nullable Integer locate(@Nullable String sought, @Nullable String text, int start) {
        if (sought == null || text == null) {
            return null;
        }
        search(text, sought);
        return 1 + (start < 0 ? text.lastIndexOf(sought, text.length() + start) : text.indexOf(sought, start - 1));
    }

    public static @Nullable Boolean like(@Nullable String text, @Nullable String pattern, @Nullable String escape) {
        if (text == null || pattern == null || escape == null) {
            return null;
        }
        H2Call call = H2Call.current();
        try {
            call.spend(pattern.length() / COMPARISONS_PER_STEP);
            call.allocations.make(2L * Integer.BYTES * pattern.length());
            return new LikePattern(pattern, escape).matches(text, call.context);
        } catch (SqlError | QueryStoppedException e) {
            throw call.stop(e);
        }
    }

    public static double power(double base, double exponent) {
        return StrictMath.pow(base, exponent);
    }

    public static double exp(double x) {
        return StrictMath.exp(x);
    }

    public static double ln(double x) {
        return StrictMath.log(within(x > 0, x));
    }

    public static double log10(double x) {
        return StrictMath.log10(within(x > 0, x));
    }

    public static double sin(double x) {
        return StrictMath.sin(x);
    }

    public static double cos(double x) {
        return StrictMath.cos(x);
    }

    public static double tan(double x) {
        return StrictMath.tan(x);
    }

    public static double asin(double x) {
        return StrictMath.asin(within(Math.abs(x) <= 1, x));
    }

    public static double acos(double x) {
        return StrictMath.acos(within(Math.abs(x) <= 1, x));
    }

    public static double atan(double x) {
        return StrictMath.atan(x);
    }

    public static double atan2(double y, double x) {
        return StrictMath.atan2(y, x);
    }

    private static double within(boolean defined, double x) {
        if (!defined) {
            throw H2Call.current()
                    .stop(new SqlError("22023", "A logarithm, ASIN or ACOS is not defined for its argument."));
        }
        return x;
    }

    private static <T> T random(Function<AgreedValueSource, T> draw) {
        H2Call call = H2Call.current();
        call.spend(8);
        return call.draw(draw);
    }

    private static @Nullable String textOf(Value value) {
        int type = value.getValueType();
        if (type == Value.BINARY || type == Value.VARBINARY || type == Value.ROW) {
            throw H2Call.current().stop(SqlError.refused("Cutting or joining a value that is binary or a row"));
        }
        return digits(value);
    }

    private static String cut(String text, int length) {
        return text.substring(0, Math.min(text.length(), Math.max(0, length)));
    }

    private static String padding(String text, int length, String filler) {
        make(Math.max(0, length));
        int missing = Math.max(0, length) - text.length();
        return missing <= 0 || filler.isEmpty() ? "" : cut(filler.repeat(missing / filler.length() + 1), missing);
    }

    /** Charges for scanning a value, and counts one copy of it, since H2 may go on to convert it. */
    private static void onRead(int length) {
        H2Call call = H2Call.current();
        call.spend(length / READ_BYTES_PER_STEP);
        call.allocations.make(2L * length);
    }

    private static void search(String text, String sought) {
        H2Call.current().spend((long) text.length() * Math.max(1, sought.length() / 8) / COMPARISONS_PER_STEP);
    }

    private static String made(String text) {
        make(text.length());
        return text;
    }

    /** Checks and charges for a text of this length before it is allocated. */
    private static void make(long length) {
        H2Call call = H2Call.current();
        if (length > MAX_TEXT_CHARS) {
            throw call.stop(SqlError.limit("the characters of a computed text", MAX_TEXT_CHARS));
        }
        call.spend(length / StatementContext.BYTES_PER_STEP);
        call.allocations.make(2 * length);
    }
}
