package io.quorate.cli.kv;

import io.quorate.cli.io.ArgumentConverters;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.TerminalText;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.function.ToLongFunction;
import picocli.CommandLine.TypeConversionException;

/**
 * Turns an argument that names a point in the store's past into a revision. The argument is a revision, a time or an
 * age. A time must have its zone, so that it means the same on every host.
 */
final class RevisionArgument {
    static final String FORMS = "a revision, a time such as 2027-01-31T09:30:00Z, or an age such as 10m";

    private RevisionArgument() {}

    static long revision(String text, ToLongFunction<Instant> revisionAt) {
        if (text.matches("[0-9]{1,18}")) {
            return Long.parseLong(text);
        }
        try {
            return revisionAt.applyAsLong(
                    text.contains(":")
                            ? OffsetDateTime.parse(text.replace(' ', 'T')).toInstant()
                            : Instant.now().minus(new ArgumentConverters.LongDuration().convert(text)));
        } catch (DateTimeParseException | TypeConversionException e) {
            throw CommandFailure.invalid(
                    "'" + TerminalText.oneLine(text) + "' is not " + FORMS + ". A time needs its zone.");
        }
    }
}
