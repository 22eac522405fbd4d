package io.quorate.jdbc.errors;

import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/**
 * The SQLStates that the driver reports, and factories that pick the subclass of {@link SQLException} for each. The
 * vendor code is always 0.
 */
public final class JdbcErrors {
    public static final String WRONG_PARAMETERS = "07001";
    public static final String UNEXPECTED_ROWS = "07003";
    public static final String NO_ROWS = "07005";
    public static final String BAD_INDEX = "07009";
    public static final String CANNOT_CONNECT = "08001";
    public static final String CONNECTION_CLOSED = "08003";
    public static final String REJECTED = "08004";
    public static final String UNAVAILABLE = "08006";
    public static final String OUTCOME_UNKNOWN = "08007";

    /**
     * A state in the standard's class 0A, for unsupported features. It is not the usual 0A000, which HikariCP takes for
     * a broken connection.
     */
    public static final String UNSUPPORTED = "0AQ00";

    public static final String OUT_OF_RANGE = "22003";
    public static final String BAD_CONVERSION = "22018";
    public static final String BAD_CHARACTER = "22021";
    public static final String BAD_ARGUMENT = "22023";
    public static final String NO_CURRENT_ROW = "24000";
    public static final String NO_TRANSACTION = "25000";
    public static final String ACTIVE_TRANSACTION = "25001";
    public static final String DENIED = "28000";
    public static final String NO_SAVEPOINT = "3B001";
    public static final String NO_SCHEMA = "3F000";
    public static final String CONFLICT = "40001";
    public static final String SYNTAX = "42000";
    public static final String NO_TABLE = "42S02";
    public static final String NO_COLUMN = "42S22";
    public static final String LIMIT = "54000";
    public static final String CANCELLED = "57014";
    public static final String RESULT_GONE = "72000";
    public static final String GENERAL = "HY000";
    public static final String WRONG_CALL = "HY010";

    private JdbcErrors() {}

    public static SQLException of(String state, String message) {
        return of(state, message, null);
    }

    /** The exception of the class that JDBC gives to this state. */
    public static SQLException of(String state, String message, @Nullable Throwable cause) {
        return switch (state.substring(0, 2)) {
            case "08" ->
                state.equals(UNAVAILABLE) || state.equals(CANNOT_CONNECT)
                        ? new SQLTransientConnectionException(message, state, cause)
                        : new SQLNonTransientConnectionException(message, state, cause);
            case "0A" -> new SQLFeatureNotSupportedException(message, UNSUPPORTED, cause);
            case "22" -> new SQLDataException(message, state, cause);
            case "23" -> new SQLIntegrityConstraintViolationException(message, state, cause);
            case "28" -> new SQLInvalidAuthorizationSpecException(message, state, cause);
            case "40" -> new SQLTransactionRollbackException(message, state, cause);
            case "42" -> new SQLSyntaxErrorException(message, state, cause);
            default -> new SQLException(message, state, cause);
        };
    }

    public static SQLFeatureNotSupportedException unsupported(String feature) {
        return new SQLFeatureNotSupportedException("Quorate's driver does not support " + feature + ".", UNSUPPORTED);
    }

    public static void requireNotNegative(long value, String name) throws SQLException {
        if (value < 0) {
            throw of(BAD_ARGUMENT, "The " + name + " is " + value + ", and must not be negative.");
        }
    }

    /** Checks a JDBC index, which starts at 1, and returns the list index, which starts at 0. */
    public static int offset(int index, int count, String thing) throws SQLException {
        if (index < 1 || index > count) {
            throw of(
                    BAD_INDEX,
                    "There is no " + thing + " " + index + ": they count from 1, and there are " + count + ".");
        }
        return index - 1;
    }
}
