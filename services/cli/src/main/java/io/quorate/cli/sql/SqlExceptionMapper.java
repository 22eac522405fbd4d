package io.quorate.cli.sql;

import io.quorate.QuorateException;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.TerminalText;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Translates the driver's exceptions into the command's failures. The SQLState chooses the exit code. */
public final class SqlExceptionMapper {
    private static final Pattern PLACE = Pattern.compile("^Syntax error at line (\\d{1,9}), column (\\d{1,9})");

    /** Matches a message that already says whether the request ran, so that this is not said twice. */
    private static final Pattern EFFECT =
            Pattern.compile("did not run|may have run|changed nothing|outcome is unknown");

    private SqlExceptionMapper() {}

    public static CommandFailure of(SQLException failure) {
        return of(failure, String.valueOf(failure.getMessage()));
    }

    /**
     * Also corrects the position of a syntax error. The service counts lines and columns within the statement, but the
     * user needs them within the script.
     */
    static CommandFailure of(SQLException failure, SqlSplitter.Statement statement) {
        Matcher place = PLACE.matcher(String.valueOf(failure.getMessage()));
        return of(failure, place.replaceFirst(found -> {
            int line = Integer.parseInt(found.group(1));
            int column = Integer.parseInt(found.group(2)) + (line == 1 ? statement.column() - 1 : 0);
            return "Syntax error at line " + (statement.line() + line - 1) + ", column " + column;
        }));
    }

    private static CommandFailure of(SQLException failure, String message) {
        String state = String.valueOf(failure.getSQLState());
        CommandFailure.Kind kind = switch (state) {
            case "08001", "08003", "08006", "08007", "57014", "72000" -> CommandFailure.Kind.UNAVAILABLE;
            case "28000", "42501" -> CommandFailure.Kind.DENIED;
            case "40001", "53100" -> CommandFailure.Kind.REFUSED;
            default ->
                failure.getCause() instanceof QuorateException call
                        ? CommandFailure.of(call).kind()
                        : CommandFailure.Kind.INVALID;
        };
        String effect = kind != CommandFailure.Kind.UNAVAILABLE
                        || EFFECT.matcher(message).find()
                ? ""
                : state.equals("08007") ? " The request may have run." : " The request did not run.";
        return new CommandFailure(kind, TerminalText.oneLine(message) + effect + " (SQLState " + state + ")", failure);
    }
}
