package io.quorate.jdbc.text;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Cuts SQL into tokens, skipping space and comments. It accepts any text. */
public final class Lexer {
    private final String sql;
    private int at;

    public Lexer(String sql) {
        this.sql = sql;
    }

    /** How often a symbol stands outside quotes and comments. */
    public static int count(String sql, String symbol) {
        Lexer lexer = new Lexer(sql);
        int count = 0;
        for (Token token = lexer.next(); token != null; token = lexer.next()) {
            count += token.is(symbol) ? 1 : 0;
        }
        return count;
    }

    /** The next token, or null at the end. */
    public @Nullable Token next() {
        while (at < sql.length()) {
            int start = at;
            char first = sql.charAt(at);
            if (first <= ' ' || first == '\u00A0' || first == '\uFEFF') {
                at++;
            } else if (sql.startsWith("--", at) || sql.startsWith("//", at)) {
                skipLine();
            } else if (!sql.startsWith("/*", at)) {
                return token(first);
            } else if (!skipComment()) {
                return unclosed(start);
            }
        }
        return null;
    }

    private Token token(char first) {
        int start = at;
        if (first == '\'' || first == '"' || first == '`') {
            return quoted(first);
        }
        while (at < sql.length() && isInWord(sql.charAt(at))) {
            at++;
        }
        if (at > start) {
            return new Token(Token.Kind.WORD, sql.substring(start, at).toUpperCase(Locale.ROOT));
        }
        at++;
        return new Token(Token.Kind.SYMBOL, String.valueOf(first));
    }

    private static boolean isInWord(char character) {
        return Character.isLetterOrDigit(character) || character == '_' || character == '$';
    }

    private Token quoted(char quote) {
        int start = at;
        do {
            int end = sql.indexOf(quote, at + 1);
            if (end < 0) {
                return unclosed(start);
            }
            at = end + 1;
        } while (at < sql.length() && sql.charAt(at) == quote);
        if (quote == '\'') {
            return new Token(Token.Kind.STRING, sql.substring(start, at));
        }
        String mark = String.valueOf(quote);
        return new Token(
                Token.Kind.QUOTED_NAME, sql.substring(start + 1, at - 1).replace(mark + mark, mark));
    }

    private void skipLine() {
        while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
            at++;
        }
    }

    /** Comments nest, as the standard has it. */
    private boolean skipComment() {
        int depth = 0;
        while (at < sql.length()) {
            int change = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
            at += change == 0 ? 1 : 2;
            depth += change;
            if (depth == 0) {
                return true;
            }
        }
        return false;
    }

    private Token unclosed(int start) {
        at = sql.length();
        return new Token(Token.Kind.UNCLOSED, sql.substring(start, start + 1));
    }
}
