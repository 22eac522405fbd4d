package io.quorate.sql.syntax;

import io.quorate.sql.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;

/** Cuts a statement into tokens, dropping comments and turning JDBC's escapes into plain SQL. */
final class Lexer {
    private static final int MAX_NUMBER_CHARS = DataType.MAX_DIGITS + 2;
    private static final Set<String> PAIRS = Set.of("<=", ">=", "<>", "!=", "||", "::");
    private static final Map<String, String> ESCAPES = Map.of(
            "D", "DATE", "T", "TIME", "TS", "TIMESTAMP", "ESCAPE", "ESCAPE", "LIMIT", "LIMIT", "FN", "", "OJ", "");

    private final String text;
    private final List<Token> tokens = new ArrayList<>();
    private int at;
    private int openEscapes;

    private Lexer(String text) {
        this.text = text;
    }

    static List<Token> tokens(String text, IntConsumer onCount) {
        Lexer lexer = new Lexer(text);
        while (lexer.skipBlanks()) {
            lexer.token();
            onCount.accept(lexer.tokens.size());
        }
        if (lexer.openEscapes > 0) {
            throw syntaxError(text, text.length(), "a { is not closed");
        }
        lexer.tokens.add(new Token(Kind.END, "", text.length()));
        return lexer.tokens;
    }

    static SqlError syntaxError(String text, int offset, String problem) {
        long line = 1 + text.chars().limit(offset).filter(c -> c == '\n').count();
        int column = offset - text.lastIndexOf('\n', offset - 1);
        return new SqlError("42001", "Syntax error at line " + line + ", column " + column + ": " + problem + ".");
    }

    static boolean continuesWord(char next) {
        return Letters.isLetter(next) || (next >= '0' && next <= '9') || next == '_' || next == '$';
    }

    private void token() {
        int start = at;
        char first = text.charAt(at);
        if (first == '\'') {
            tokens.add(new Token(Kind.STRING, enclosed(), start));
        } else if (first == '"') {
            tokens.add(new Token(Kind.QUOTED, enclosed(), start));
        } else if (first == '`') {
            tokens.add(new Token(Kind.QUOTED, Letters.upper(enclosed()), start));
        } else if (isDigit(at) || (first == '.' && isDigit(at + 1))) {
            number();
        } else if (Letters.isLetter(first) || first == '_') {
            wordOrPrefixedString();
        } else if (first == '{') {
            escape();
        } else if (first == '}' && openEscapes > 0) {
            openEscapes--;
            at++;
        } else {
            boolean pair = at + 2 <= text.length() && PAIRS.contains(text.substring(at, at + 2));
            at = pair ? at + 2 : text.offsetByCodePoints(at, 1);
            tokens.add(new Token(Kind.SYMBOL, text.substring(start, at), start));
        }
    }

    private void wordOrPrefixedString() {
        int start = at;
        String word = word();
        if (charAt(at) == '\'' && word.equals("X")) {
            tokens.add(new Token(Kind.BINARY, enclosed(), start));
        } else if (charAt(at) != '\'' || !word.equals("N")) {
            tokens.add(new Token(Kind.WORD, word, start));
        }
    }

    private String word() {
        int start = at;
        while (continuesWord(charAt(at))) {
            at++;
        }
        return Letters.upper(text.substring(start, at));
    }

    private void escape() {
        int start = at++;
        skipBlanks();
        String word = word();
        String plain = ESCAPES.get(word);
        if (plain == null) {
            throw SqlError.refused("The escape {" + SqlError.excerpt(word) + " ...}");
        }
        openEscapes++;
        if (!plain.isEmpty()) {
            tokens.add(new Token(Kind.WORD, plain, start));
        }
    }

    private void number() {
        int start = at;
        digits();
        if (charAt(at) == '.') {
            at++;
            digits();
        }
        int sign = charAt(at + 1) == '+' || charAt(at + 1) == '-' ? 1 : 0;
        if ((charAt(at) == 'e' || charAt(at) == 'E') && isDigit(at + 1 + sign)) {
            at += 1 + sign;
            digits();
        }
        // Otherwise 0x1F would be 0 with the alias X1F.
        if (Letters.isLetter(charAt(at)) || charAt(at) == '_') {
            throw syntaxError(text, start, "a number runs into a word");
        }
        if (at - start > MAX_NUMBER_CHARS) {
            throw SqlError.limit("the digits of a number", DataType.MAX_DIGITS);
        }
        tokens.add(new Token(Kind.NUMBER, text.substring(start, at).toUpperCase(Locale.ROOT), start));
    }

    private void digits() {
        while (isDigit(at)) {
            at++;
        }
    }

    private String enclosed() {
        int start = at;
        char quote = text.charAt(at++);
        StringBuilder content = new StringBuilder();
        while (true) {
            int end = text.indexOf(quote, at);
            if (end < 0) {
                throw syntaxError(text, start, "a " + quote + " is not closed");
            }
            content.append(text, at, end);
            at = end + 1;
            if (charAt(at) != quote) {
                return content.toString();
            }
            content.append(text.charAt(at++));
        }
    }

    /** Returns whether anything is left. */
    private boolean skipBlanks() {
        while (at < text.length()) {
            char next = text.charAt(at);
            if (next <= ' ' || next == '\u00A0' || next == '\uFEFF') {
                at++;
            } else if (text.startsWith("--", at) || text.startsWith("//", at)) {
                while (at < text.length() && charAt(at) != '\n' && charAt(at) != '\r') {
                    at++;
                }
            } else if (text.startsWith("/*", at)) {
                skipComment();
            } else {
                return true;
            }
        }
        return false;
    }

    private void skipComment() {
        int start = at;
        int depth = 0;
        do {
            if (at >= text.length()) {
                throw syntaxError(text, start, "a comment is not closed");
            }
            int change = text.startsWith("/*", at) ? 1 : text.startsWith("*/", at) ? -1 : 0;
            depth += change;
            at += change == 0 ? 1 : 2;
        } while (depth > 0);
    }

    private boolean isDigit(int index) {
        return charAt(index) >= '0' && charAt(index) <= '9';
    }

    private char charAt(int index) {
        return index < text.length() ? text.charAt(index) : 0;
    }
}
