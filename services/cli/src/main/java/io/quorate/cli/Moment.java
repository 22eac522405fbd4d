package io.quorate.cli;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.function.ToLongFunction;
import picocli.CommandLine.TypeConversionException;

/** A point in the store's past, as a user names it. */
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
