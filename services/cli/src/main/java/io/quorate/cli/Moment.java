package io.quorate.cli;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.function.ToLongFunction;
import picocli.CommandLine.TypeConversionException;

/**
 * Turns an argument that names a point in the store's past into a revision. The argument is a revision, a time or an
 * age. A time must have its zone, so that it means the same on every host.
 */
final class Moment {
    static final String FORMS = "a revision, a time such as 2027-01-31T09:30:00Z, or an age such as 10m";

    private Moment() {}

    static long revision(String text, ToLongFunction<Instant> revisionAt) {
        if (text.matches("[0-9]{1,18}")) {
            return Long.parseLong(text);
        }
        try {
            return revisionAt.applyAsLong(
                    text.contains(":")
                            ? OffsetDateTime.parse(text.replace(' ', 'T')).toInstant()
                            : Instant.now().minus(new Quantities.Period().convert(text)));
        } catch (DateTimeParseException | TypeConversionException e) {
            throw Failure.invalid("'" + Text.oneLine(text) + "' is not " + FORMS + ". A time needs its zone.");
        }
    }
}
