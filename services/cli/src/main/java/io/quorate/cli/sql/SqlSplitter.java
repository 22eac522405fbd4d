package io.quorate.cli.sql;

import io.quorate.cli.io.CommandFailure;
import io.quorate.jdbc.text.SqlScanner;
import io.quorate.jdbc.text.SqlScanner.Piece;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Splits a script into statements, each of which ends at a semicolon outside quotes and comments. It takes one character
 * at a time, so a statement from a pipe can run as soon as its semicolon arrives.
 */
final class SqlSplitter {
    /** The service accepts this many bytes in a statement, so a longer one could not run. */
    static final int MAX_STATEMENT_CHARS = 1 << 20;

    /** A statement, and the line and column at which it starts, counting from 1. */
    record Statement(String text, int line, int column) {}

    private final SqlScanner scanner = SqlScanner.incremental();
    private final Deque<Statement> complete = new ArrayDeque<>();
    private final StringBuilder open = new StringBuilder();
    private int line = 1;
    private int column = 1;
    private char previous;
    private int startLine;
    private int startColumn;
    private int commentLine;
    private int zeroLine;

    void add(char next) {
        scanner.append(String.valueOf(next));
        scan();
    }

    /** Ends the script. Its last statement needs no semicolon. */
    void finish() {
        scanner.finish();
        scan();
        if (scanner.isInBlockComment()) {
            throw CommandFailure.invalid("The comment that starts at line " + commentLine + " is not closed.");
        }
        endStatement();
    }

    /** Removes and returns the oldest complete statement, or null if there is none. */
    @Nullable
    Statement poll() {
        return complete.poll();
    }

    /** The first line so far with the character zero outside quotes, or 0. That is a sign of a wrong encoding. */
    int zeroLine() {
        return zeroLine;
    }

    boolean isInsideStatement() {
        return !open.isEmpty() || scanner.isInBlockComment();
    }

    private void scan() {
        while (true) {
            commentLine = scanner.isInBlockComment() ? commentLine : line;
            Piece piece = scanner.next();
            if (piece == Piece.NONE) {
                return;
            }
            String text = scanner.piece();
            if (zeroLine == 0 && piece != Piece.QUOTED && text.indexOf('\0') >= 0) {
                zeroLine = line;
            }
            if (piece == Piece.CODE && text.equals(";")) {
                endStatement();
            } else if (piece != Piece.BLANK || !open.isEmpty()) {
                // White space and comments belong to a statement only once it has begun.
                keep(text);
            }
            countLinesAndColumns(text);
        }
    }

    private void keep(String text) {
        if (open.isEmpty()) {
            startLine = line;
            startColumn = column;
        }
        if (open.length() + text.length() > MAX_STATEMENT_CHARS) {
            throw CommandFailure.invalid("The statement at line " + startLine + " has more than " + MAX_STATEMENT_CHARS
                    + " characters. Is a quote or a semicolon missing?");
        }
        open.append(text);
    }

    private void countLinesAndColumns(String text) {
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            line += next == '\r' || (next == '\n' && previous != '\r') ? 1 : 0;
            column = next == '\r' || next == '\n' ? 1 : column + 1;
            previous = next;
        }
    }

    private void endStatement() {
        if (!open.isEmpty()) {
            complete.add(new Statement(open.toString().stripTrailing(), startLine, startColumn));
            open.setLength(0);
        }
    }
}
