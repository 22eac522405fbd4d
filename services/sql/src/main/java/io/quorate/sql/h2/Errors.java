package io.quorate.sql.h2;

import io.quorate.LocalFailureException;
import io.quorate.sql.syntax.SqlError;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.h2.api.ErrorCode;
import org.h2.jdbc.JdbcException;
import org.h2.mvstore.MVStoreException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells H2's errors that every replica meets alike from those of this replica alone. */
final class Errors {
    private static final int MESSAGE_CHARS = 500;

    /** H2's own codes for what the standard has a state for. */
    private static final Map<Integer, String> STATES = Map.of(
            ErrorCode.SCALAR_SUBQUERY_CONTAINS_MORE_THAN_ONE_ROW, "21000",
            ErrorCode.INVALID_VALUE_2, "22023",
            ErrorCode.HEX_STRING_ODD_1, "22018",
            ErrorCode.HEX_STRING_WRONG_1, "22018",
            ErrorCode.LIKE_ESCAPE_ERROR_1, "22025",
            ErrorCode.AMBIGUOUS_COLUMN_NAME_1, "42702",
            ErrorCode.MUST_GROUP_BY_COLUMN_1, "42803",
            ErrorCode.TYPES_ARE_NOT_COMPARABLE_2, "42804",
            ErrorCode.FEATURE_NOT_SUPPORTED_1, "0A000",
            ErrorCode.NOT_ENOUGH_RIGHTS_FOR_1, "42501");

    /** What can go wrong with a database in memory, whatever the statement. */
    private static final Set<Integer> LOCAL = Set.of(
            ErrorCode.OUT_OF_MEMORY,
            ErrorCode.IO_EXCEPTION_1,
            ErrorCode.IO_EXCEPTION_2,
            ErrorCode.FILE_CORRUPTED_1,
            ErrorCode.OBJECT_CLOSED,
            ErrorCode.DATABASE_IS_CLOSED,
            ErrorCode.DATABASE_CALLED_AT_SHUTDOWN,
            ErrorCode.CONNECTION_BROKEN_1,
            ErrorCode.STATEMENT_WAS_CANCELED,
            ErrorCode.LOCK_TIMEOUT_1,
            ErrorCode.DEADLOCK_1,
            ErrorCode.CONCURRENT_UPDATE_1,
            ErrorCode.CLASS_NOT_FOUND_1);

    /** The digits that H2 quotes of one are the JDK's. */
    private static final Pattern FLOAT = Pattern.compile("-?[0-9]\\.[0-9]{1,17}E-?[0-9]{1,3}");

    private static final Logger LOG = LoggerFactory.getLogger(Errors.class);

    private Errors() {}

    static RuntimeException translate(SQLException e) {
        int code = e.getErrorCode();
        if (LOCAL.contains(code) || hasLocalCause(e) || !(e instanceof JdbcException known)) {
            return new LocalFailureException("H2 failed with its error " + code, e);
        }
        return switch (code) {
            // A fault in H2 that a statement provokes does so on every replica. Stopping would stop them all.
            case ErrorCode.GENERAL_ERROR_1, ErrorCode.EXCEPTION_IN_FUNCTION_1 -> {
                LOG.debug("H2 could not run a statement", e);
                yield SqlError.engineFault();
            }
            // Its text would quote the statement as it was rewritten.
            case ErrorCode.SYNTAX_ERROR_1, ErrorCode.SYNTAX_ERROR_2 -> {
                LOG.debug("H2 could not parse a statement", e);
                yield SqlError.invalid("A function has the wrong arguments, or a clause cannot stand where it does.");
            }
            case ErrorCode.METHOD_NOT_FOUND_1 -> SqlError.invalid("A function has the wrong number of arguments.");
            // H2 leaves a colon for the condition, which it does not give.
            case ErrorCode.CHECK_CONSTRAINT_VIOLATED_1 ->
                new SqlError(state(e), english(known.getOriginalMessage()).replaceFirst(": \"$", "\""));
            default -> new SqlError(STATES.getOrDefault(code, state(e)), english(known.getOriginalMessage()));
        };
    }

    private static String state(SQLException e) {
        String state = e.getSQLState();
        return Stream.of("21", "22", "23", "42", "54").anyMatch(state::startsWith) ? state : "42000";
    }

    /** Outside an English locale, H2 puts a translation on a line before. Line ends in values are escaped. */
    private static String english(String message) {
        String line =
                FLOAT.matcher(message.substring(message.lastIndexOf('\n') + 1)).replaceAll("(a float)");
        return line.length() <= MESSAGE_CHARS ? line : line.substring(0, MESSAGE_CHARS) + "...";
    }

    private static boolean hasLocalCause(Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof Error || cause instanceof MVStoreException || cause instanceof InterruptedException) {
                return true;
            }
        }
        return false;
    }
}
