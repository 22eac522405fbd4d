package io.quorate.sql.schema;

import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SqlToken;
import io.quorate.sql.syntax.TokenCursor;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses the options of a sequence or an identity column, and fills in those that the definition leaves out. */
final class SequenceOptions {
    private final Map<String, Long> given = new HashMap<>();
    private final Set<String> unbounded = new HashSet<>();
    private @Nullable Boolean cycles;
    private boolean restarts;

    static SequenceOptions read(TokenCursor in) {
        SequenceOptions options = new SequenceOptions();
        while (options.readOne(in)) {
            in.accept(",");
        }
        return options;
    }

    /** Reads options in parentheses, if there are any. A bare number is the start, and a second the increment. */
    static SequenceOptions readOptional(TokenCursor in) {
        if (!in.accept("(")) {
            return new SequenceOptions();
        }
        SequenceOptions options = read(in);
        if (in.peek(0).kind() == SqlToken.Kind.NUMBER) {
            options.given.put("START", in.integer());
            options.given.put("INCREMENT", in.accept(",") ? in.integer() : 1);
        }
        in.expect(")");
        return options;
    }

    /** Returns a new sequence with these options, and with the defaults for this integer type. */
    SequenceDefinition series(DeclaredType type) {
        long highest = switch (type.type()) {
            case TINYINT -> Byte.MAX_VALUE;
            case SMALLINT -> Short.MAX_VALUE;
            case INTEGER -> Integer.MAX_VALUE;
            default -> Long.MAX_VALUE;
        };
        long increment = given.getOrDefault("INCREMENT", 1L);
        long origin = given.getOrDefault("START", increment > 0 ? 1L : -1L);
        long min = given.getOrDefault("MINVALUE", increment > 0 ? Math.min(1, origin) : -highest - 1);
        long max = given.getOrDefault("MAXVALUE", increment > 0 ? highest : Math.max(-1, origin));
        long start = given.getOrDefault("START", increment > 0 ? min : max);
        return new SequenceDefinition(start, increment, min, max, Boolean.TRUE.equals(cycles));
    }

    /** Returns an existing sequence with these options applied, and restarts its counter if they say so. */
    SequenceDefinition alter(SequenceDefinition old, SchemaDraft draft, String counter) {
        SequenceDefinition series = new SequenceDefinition(
                given.getOrDefault("START", old.start()),
                given.getOrDefault("INCREMENT", old.increment()),
                given.getOrDefault("MINVALUE", unbounded.contains("MINVALUE") ? Long.MIN_VALUE : old.min()),
                given.getOrDefault("MAXVALUE", unbounded.contains("MAXVALUE") ? Long.MAX_VALUE : old.max()),
                cycles == null ? old.cycles() : cycles);
        restart(series, draft, counter);
        return series;
    }

    void restart(SequenceDefinition series, SchemaDraft draft, String counter) {
        if (restarts) {
            draft.restart(counter, series, given.getOrDefault("RESTART", series.start()));
        }
    }

    private boolean readOne(TokenCursor in) {
        in.accept("SET");
        if (in.accept("RESTART")) {
            restarts = true;
            if (in.accept("WITH")) {
                given.put("RESTART", in.integer());
            }
            return true;
        }
        // CACHE is accepted and ignored. It tunes an engine's own sequences, which are not used.
        String option = in.acceptAny("START", "INCREMENT", "MINVALUE", "MAXVALUE", "CACHE");
        if (option != null) {
            in.acceptAny("WITH", "BY");
            given.put(option, in.integer());
            return true;
        }
        String word = in.accept("NO")
                ? "NO" + in.expectAny("CYCLE", "MINVALUE", "MAXVALUE", "CACHE")
                : in.acceptAny("CYCLE", "NOCYCLE", "NOMINVALUE", "NOMAXVALUE", "NOCACHE");
        if (word != null && word.endsWith("CYCLE")) {
            cycles = word.equals("CYCLE");
        } else if (word != null) {
            unbounded.add(word.substring("NO".length()));
        }
        return word != null;
    }
}
