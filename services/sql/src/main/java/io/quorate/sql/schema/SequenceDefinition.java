package io.quorate.sql.schema;

import io.quorate.sql.syntax.SqlError;
import java.util.OptionalLong;

/** The start, increment and bounds of a sequence or an identity column. Its current value is not part of the schema. */
public record SequenceDefinition(long start, long increment, long min, long max, boolean cycles) {
    public SequenceDefinition {
        if (increment == 0 || min >= max || start < min || start > max) {
            throw SqlError.invalid("A sequence needs an increment that is not 0, and a start within its bounds.");
        }
    }

    /** Returns the value that follows this one, or nothing if the sequence ends there. */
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
