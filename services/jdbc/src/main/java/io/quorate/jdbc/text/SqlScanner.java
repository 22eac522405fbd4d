package io.quorate.jdbc.text;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over SQL text that knows where white space, comments and quoted text begin and end. The service's parser, the
 * driver and the shell all read SQL through it, so they cannot disagree on whether a semicolon or a question mark is code.
 *
 * <p>A line comment starts with {@code --} or {@code //}. Block comments nest, as the SQL standard says. Quoted text stands
 * between single quotes, double quotes or backticks, and a doubled quote inside it stands for one. These rules decide which
 * statements in a replica's log are valid, so changing them would change how old logs replay.
 *
 * <p>The scanner accepts any text. Its user decides what a word is, and whether an unclosed quote or comment is an error.
 */
public final class SqlScanner {
    /** What {@link #next} has moved past. */
    public enum Piece {
        /** White space or a comment. */
        BLANK,
        /** Quoted text, including its quotes. */
        QUOTED,
        /** One character outside quotes and comments. */
        CODE,
        /** Nothing, because the text has ended or more of it must arrive first. */
        NONE
    }

    private static final char NO_QUOTE = 0;

    private String text;
    private boolean complete;
    private int position;
    private int pieceStart;
    private char openQuote = NO_QUOTE;
    private int commentDepth;
    private boolean inLineComment;

    /** Makes a scanner for a whole text. */
    public SqlScanner(String text) {
        this.text = text;
        this.complete = true;
    }

    /** Makes a scanner for a text that arrives in parts through {@link #append}, and is read with {@link #next}. */
    public static SqlScanner incremental() {
        SqlScanner scanner = new SqlScanner("");
        scanner.complete = false;
        return scanner;
    }

    /** Counts how often a character occurs outside quotes and comments. */
    public static int countInCode(String sql, char symbol) {
        SqlScanner scanner = new SqlScanner(sql);
        int count = 0;
        for (Piece piece = scanner.next(); piece != Piece.NONE; piece = scanner.next()) {
            count += piece == Piece.CODE && sql.charAt(scanner.pieceStart) == symbol ? 1 : 0;
        }
        return count;
    }

    /** Adds text, and forgets what has been scanned, so that a script of any length needs little memory. */
    public void append(String more) {
        text = position == text.length() ? more : text.substring(position) + more;
        position = 0;
        pieceStart = 0;
    }

    /** Declares that no more text will be appended. */
    public void finish() {
        complete = true;
    }

    /** Moves past the next piece. A comment or quoted text that arrives in several parts is returned as several pieces. */
    public Piece next() {
        pieceStart = position;
        if (!canAdvance()) {
            return Piece.NONE;
        }
        if (openQuote == NO_QUOTE && skipBlank()) {
            return Piece.BLANK;
        }
        if (openQuote != NO_QUOTE || isAtQuote()) {
            skipQuoted();
            return Piece.QUOTED;
        }
        position++;
        return Piece.CODE;
    }

    /** Returns the text of the piece that {@link #next} has just moved past. */
    public String piece() {
        return text.substring(pieceStart, position);
    }

    /** Returns the offset of the latest piece. If the text has ended inside a comment, that is where the comment starts. */
    public int pieceStart() {
        return pieceStart;
    }

    public int position() {
        return position;
    }

    /** Returns the character that is so far beyond the position, or 0 if the text ends before it. */
    public char peek(int ahead) {
        return position + ahead < text.length() ? text.charAt(position + ahead) : 0;
    }

    /** Moves past characters that the caller has peeked at and knows to be code. */
    public void skip(int chars) {
        position += chars;
    }

    /** Moves past white space and comments, and returns whether any text is left. */
    public boolean skipBlanks() {
        while (canAdvance()) {
            pieceStart = position;
            if (!skipBlank()) {
                return true;
            }
        }
        return false;
    }

    /** Whether the position is inside a block comment, which at the end of the text means that it is not closed. */
    public boolean isInBlockComment() {
        return commentDepth > 0;
    }

    public boolean isAtQuote() {
        char next = peek(0);
        return next == '\'' || next == '"' || next == '`';
    }

    /** Reads the quoted text that starts at the position. Returns its content, or null if it is not closed. */
    public @Nullable String readQuoted() {
        int start = position;
        skipQuoted();
        if (openQuote != NO_QUOTE) {
            return null;
        }
        char quote = text.charAt(start);
        String content = text.substring(start + 1, position - 1);
        return content.indexOf(quote) < 0 ? content : content.replace("" + quote + quote, String.valueOf(quote));
    }

    /** Reads the longest run of characters that pass a test, which must not accept a quote or the start of a comment. */
    public String readWhile(IntPredicate test) {
        int start = position;
        while (position < text.length() && test.test(text.charAt(position))) {
            position++;
        }
        return text.substring(start, position);
    }

    /** Holds back the last character of an incomplete text if the next one could make it a comment's mark. */
    private boolean canAdvance() {
        int left = text.length() - position;
        return left > 1 || (left == 1 && (complete || "-/*".indexOf(peek(0)) < 0));
    }

    /** Moves past one space or one comment, or the rest of an open comment, and returns whether there was any. */
    private boolean skipBlank() {
        char first = peek(0);
        if (inLineComment || (commentDepth == 0 && (first == '-' || first == '/') && peek(1) == first)) {
            skipLineComment();
        } else if (commentDepth > 0 || (first == '/' && peek(1) == '*')) {
            skipBlockComment();
        } else if (first <= ' ' || first == '\u00A0' || first == '\uFEFF') {
            position++;
        } else {
            return false;
        }
        return true;
    }

    private void skipLineComment() {
        inLineComment = true;
        while (inLineComment && position < text.length()) {
            char next = text.charAt(position++);
            inLineComment = next != '\n' && next != '\r';
        }
    }

    private void skipBlockComment() {
        do {
            int change = text.startsWith("/*", position) ? 1 : text.startsWith("*/", position) ? -1 : 0;
            commentDepth += change;
            position += change == 0 ? 1 : 2;
        } while (commentDepth > 0 && canAdvance());
    }

    private void skipQuoted() {
        char quote = openQuote == NO_QUOTE ? text.charAt(position++) : openQuote;
        int end = text.indexOf(quote, position);
        while (end >= 0 && end + 1 < text.length() && text.charAt(end + 1) == quote) {
            end = text.indexOf(quote, end + 2);
        }
        position = end < 0 ? text.length() : end + 1;
        openQuote = end < 0 ? quote : NO_QUOTE;
    }
}
