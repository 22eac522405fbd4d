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

/**
 * Sorts H2's exceptions into two kinds. An error that every replica meets alike becomes a {@link SqlError} for the
 * client, with a text that does not depend on the locale or the JDK. A failure of this replica alone becomes a
 * {@link LocalFailureException}, since replying with it would make this replica's results differ from the others'.
 */
final class H2ErrorMapper {
    private static final int MESSAGE_CHARS = 500;

    /** The standard SQLState for each error to which H2 gives a code of its own. */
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

    /** The errors that come from this replica's condition, whatever the statement was. */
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

    /** Matches a floating-point number in a message. It is taken out, because its digits depend on the JDK. */
    private static final Pattern FLOAT = Pattern.compile("-?[0-9]\\.[0-9]{1,17}E-?[0-9]{1,3}");

    private static final Logger LOG = LoggerFactory.getLogger(H2ErrorMapper.class);

    private H2ErrorMapper() {}

    static RuntimeException translate(SQLException e) {
        int code = e.getErrorCode();
        if (LOCAL.contains(code) || hasLocalCause(e) || !(e instanceof JdbcException known)) {
            return new LocalFailureException("H2 failed with its error " + code, e);
        }
        return switch (code) {
            // A statement that provokes a bug in H2 does so on every replica. It must fail as a statement, or it would
            // stop them all.
            case ErrorCode.GENERAL_ERROR_1, ErrorCode.EXCEPTION_IN_FUNCTION_1 -> {
                LOG.debug("H2 could not run a statement", e);
                yield SqlError.engineFault();
            }
            // H2's message would quote the translated statement, which the client has never seen.
            case ErrorCode.SYNTAX_ERROR_1, ErrorCode.SYNTAX_ERROR_2 -> {
                LOG.debug("H2 could not parse a statement", e);
                yield SqlError.invalid("A function has the wrong arguments, or a clause cannot stand where it does.");
            }
            case ErrorCode.METHOD_NOT_FOUND_1 -> SqlError.invalid("A function has the wrong number of arguments.");
            // H2's message ends in a colon for the failed condition, but leaves the condition out.
            case ErrorCode.CHECK_CONSTRAINT_VIOLATED_1 ->
                new SqlError(state(e), english(known.getOriginalMessage()).replaceFirst(": \"$", "\""));
            default -> new SqlError(STATES.getOrDefault(code, state(e)), english(known.getOriginalMessage()));
        };
    }

    private static String state(SQLException e) {
        String state = e.getSQLState();
        return Stream.of("21", "22", "23", "42", "54").anyMatch(state::startsWith) ? state : "42000";
    }

    /**
     * Takes the English line of a message. In another locale H2 puts a translation on the line before. Line ends within
     * quoted values are escaped, so the last line is the whole English text.
     */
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
