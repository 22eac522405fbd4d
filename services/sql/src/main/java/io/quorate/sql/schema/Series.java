package io.quorate.sql.schema;

import io.quorate.sql.syntax.SqlError;
import java.util.OptionalLong;

/** The values that a sequence or an identity column goes through. */
public record Series(long start, long increment, long min, long max, boolean cycles) {
    public Series {
        if (increment == 0 || min >= max || start < min || start > max) {
            throw SqlError.invalid("A sequence needs an increment that is not 0, and a start within its bounds.");
        }
    }

    /** The value after this one, unless the series ends there. */
    public OptionalLong after(long value) {
        long next = value + increment;
        boolean overflowed = (next < value) != (increment < 0);
        if (!overflowed && next >= min && next <= max) {
            return OptionalLong.of(next);
        }
        return cycles ? OptionalLong.of(increment > 0 ? min : max) : OptionalLong.empty();
    }

    String sql() {
        return "START WITH " + start + " INCREMENT BY " + increment + " MINVALUE " + min + " MAXVALUE " + max
                + (cycles ? " CYCLE" : " NO CYCLE");
    }
}
