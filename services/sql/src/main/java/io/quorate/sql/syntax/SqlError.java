package io.quorate.sql.syntax;

import io.quorate.jdbc.protocol.StatementOutcome;
import java.util.List;

/**
 * A statement's failure, with its SQLState. It is the statement's outcome, which replicas compare and clients vote on,
 * so every replica must raise it at the same point and with the same message. A failure of only one replica's database
 * must never be reported with this class.
 */
public final class SqlError extends RuntimeException {
    private static final int EXCERPT_CHARS = 80;

    private final String state;
    private final String text;

    public SqlError(String state, String text) {
        super(text, null, false, false);
        this.state = state;
        this.text = text;
    }

    /** A construct that the dialect leaves out. */
    public static SqlError refused(String construct) {
        return new SqlError("0A000", construct + " is not supported.");
    }

    public static SqlError refused(String construct, String reason) {
        return new SqlError("0A000", construct + " is not supported: " + reason + ".");
    }

    /** Reports a bug in the engine that this statement triggers on every replica with that engine. */
    public static SqlError engineFault() {
        return new SqlError("0A000", "The database engine cannot run this statement. Write it in another way.");
    }

    /**
     * Reports a duplicate key. The message begins as H2's does, because Hibernate extracts the constraint's name from
     * it.
     */
    public static SqlError duplicate(String rule, String table, List<String> columns) {
        return new SqlError(
                "23505",
                "Unique index or primary key violation: \"" + rule + "\": " + table + " has a row with the same ("
                        + String.join(", ", columns) + ").");
    }

    public static SqlError atQuota(long quota) {
        return new SqlError(
                "53100",
                "The database is at its quota of " + quota
                        + " bytes. Delete rows, or have the administrator raise it.");
    }

    public static SqlError invalid(String sentence) {
        return new SqlError("42000", sentence);
    }

    public static SqlError limit(String what, long most) {
        return new SqlError("54000", "The limit on " + what + " is " + most + ".");
    }

    /** The start of a user's text, short enough for a message. */
    public static String excerpt(String text) {
        return text.codePointCount(0, text.length()) <= EXCERPT_CHARS
                ? text
                : text.substring(0, text.offsetByCodePoints(0, EXCERPT_CHARS)) + "...";
    }

    public StatementOutcome.Failure failure() {
        return new StatementOutcome.Failure(state, text);
    }
}
