package io.quorate.cli;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Gathers lines into statements, which end at a semicolon outside quotes and comments. */
final class SqlSplitter {
    /** The service takes as many bytes, so nothing longer could run. */
    static final int MAX_STATEMENT_CHARS = 1 << 20;

    private static final char NO_QUOTE = 0;

    /** A statement, and the line and column at which it starts, counting from 1. */
    record Statement(String text, int line, int column) {}

    private final Deque<Statement> complete = new ArrayDeque<>();
    private final StringBuilder open = new StringBuilder();
    private int line = 1;
    private int startLine;
    private int startColumn;
    private char quote = NO_QUOTE;
    private int commentDepth;
    private int commentLine;
    private char previous = '\n';
    private boolean inLineComment;
    private int column;

    /** A character that may start a two-character mark, held back until the next shows whether it does. */
    private char held;

    void add(char next) {
        column++;
        if (quote != NO_QUOTE) {
            keep(next);
            quote = next == quote ? NO_QUOTE : quote;
        } else if (inLineComment) {
            skip(next);
            inLineComment = next != '\n' && next != '\r';
        } else if (commentDepth > 0) {
            addInComment(next);
        } else {
            addInCode(next);
        }
        if (next == '\r' || next == '\n') {
            line += next == '\n' && previous == '\r' ? 0 : 1;
            column = 0;
        }
        previous = next;
    }

    /** Ends the text. Its last statement needs no semicolon. */
    void finish() {
        if (commentDepth > 0) {
            throw Failure.invalid("The comment that starts at line " + commentLine + " is not closed.");
        }
        releaseHeld();
        endStatement();
    }

    @Nullable
    Statement poll() {
        return complete.poll();
    }

    boolean isInsideStatement() {
        return !open.isEmpty() || commentDepth > 0;
    }

    private void addInCode(char next) {
        boolean block = held == '/' && next == '*';
        if (block || (held != 0 && held == next)) {
            skip(held);
            skip(next);
            held = 0;
            inLineComment = !block;
            commentDepth = block ? 1 : 0;
            commentLine = line;
            return;
        }
        releaseHeld();
        if (next == '-' || next == '/') {
            held = next;
        } else if (next == ';') {
            endStatement();
        } else if (next <= ' ' || next == '\u00A0' || next == '\uFEFF') {
            skip(next);
        } else {
            keep(next);
            quote = next == '\'' || next == '"' || next == '`' ? next : NO_QUOTE;
        }
    }

    private void addInComment(char next) {
        skip(next);
        int change = held == '/' && next == '*' ? 1 : held == '*' && next == '/' ? -1 : 0;
        commentDepth += change;
        held = change == 0 ? next : 0;
    }

    private void releaseHeld() {
        if (held != 0) {
            keep(held);
            startColumn -= open.length() == 1 ? 1 : 0;
            held = 0;
        }
    }

    /** Space and comments belong to a statement only once it has begun. */
    private void skip(char next) {
        if (!open.isEmpty()) {
            keep(next);
        }
    }

    private void keep(char next) {
        if (open.isEmpty()) {
            startLine = line;
            startColumn = column;
        }
        if (open.length() == MAX_STATEMENT_CHARS) {
            throw Failure.invalid("The statement at line " + startLine + " has more than " + MAX_STATEMENT_CHARS
                    + " characters. Is a quote or a semicolon missing?");
        }
        open.append(next);
    }

    private void endStatement() {
        if (!open.isEmpty()) {
            complete.add(new Statement(open.toString().stripTrailing(), startLine, startColumn));
            open.setLength(0);
        }
    }
}
