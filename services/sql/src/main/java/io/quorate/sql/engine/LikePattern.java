package io.quorate.sql.engine;

import io.quorate.sql.syntax.SqlError;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A parsed LIKE pattern. The matcher backtracks only to the most recent {@code %}, so it never takes exponential time,
 * and it charges its work to the statement.
 */
public final class LikePattern {
    private static final int ANY_ONE = -1;
    private static final int ANY_RUN = -2;
    private static final int COMPARISONS_PER_STEP = 16;

    private final int[] parts;

    /** Parses a pattern. An empty {@code escape} means that there is no escape character. */
    public LikePattern(String pattern, String escape) {
        if (escape.length() > 1) {
            throw new SqlError("22019", "The escape of LIKE must be one character.");
        }
        int[] read = new int[pattern.length()];
        int count = 0;
        int at = 0;
        while (at < pattern.length()) {
            char next = pattern.charAt(at++);
            if (escape.indexOf(next) < 0) {
                read[count++] = next == '%' ? ANY_RUN : next == '_' ? ANY_ONE : next;
            } else if (at < pattern.length()) {
                read[count++] = pattern.charAt(at++);
            } else {
                throw new SqlError("22025", "A pattern of LIKE ends in its escape character.");
            }
        }
        parts = Arrays.copyOf(read, count);
    }

    /** Whether a pattern is plain characters and then one {@code %}. */
    public static boolean isPrefix(String pattern, String escape) {
        return pattern.length() > 1
                && pattern.indexOf('%') == pattern.length() - 1
                && pattern.indexOf('_') < 0
                && (escape.isEmpty() || (escape.length() == 1 && !pattern.contains(escape)));
    }

    /** Whether a pattern is plain characters alone. */
    public static boolean isPlain(String pattern, String escape) {
        return isPrefix("x" + pattern + "%", escape);
    }

    /** Counts the {@code %} wildcards, taking adjacent ones as one. */
    public long runs() {
        return IntStream.range(0, parts.length)
                .filter(i -> parts[i] == ANY_RUN && (i == 0 || parts[i - 1] != ANY_RUN))
                .count();
    }

    public boolean endsInRun() {
        return parts.length > 0 && parts[parts.length - 1] == ANY_RUN;
    }

    /** Returns the pattern's text, written with another escape character. */
    public String spelt(char escape) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < parts.length; i++) {
            if (parts[i] == '%' || parts[i] == '_' || parts[i] == escape) {
                text.append(escape);
            }
            if (parts[i] != ANY_RUN || i == 0 || parts[i - 1] != ANY_RUN) {
                text.append(parts[i] == ANY_RUN ? '%' : parts[i] == ANY_ONE ? '_' : (char) parts[i]);
            }
        }
        return text.toString();
    }

    public boolean matches(String text, StatementContext context) {
        int part = 0;
        int at = 0;
        int partAfterRun = -1;
        int runEnd = 0;
        for (long compared = 1; at < text.length(); compared++) {
            if (compared % COMPARISONS_PER_STEP == 0) {
                context.spend(1);
            }
            if (part < parts.length && parts[part] == ANY_RUN) {
                partAfterRun = ++part;
                runEnd = at;
            } else if (part < parts.length && (parts[part] == ANY_ONE || parts[part] == text.charAt(at))) {
                part++;
                at++;
            } else if (partAfterRun >= 0) {
                part = partAfterRun;
                at = ++runEnd;
            } else {
                return false;
            }
        }
        while (part < parts.length && parts[part] == ANY_RUN) {
            part++;
        }
        return part == parts.length;
    }
}
