package io.quorate.sql.syntax;

import java.util.List;
import java.util.stream.Collectors;

/**
 * One token of a statement, and helpers that write names, strings and tokens back as SQL.
 *
 * @param text a word in upper case, the content of anything quoted, or the characters of a number or symbol
 * @param offset where the token starts in the statement
 */
public record SqlToken(Kind kind, String text, int offset) {
    /** What the lexer tells apart. */
    public enum Kind {
        WORD,
        QUOTED,
        STRING,
        BINARY,
        NUMBER,
        SYMBOL,
        END
    }

    /** Quotes a name, so that it keeps its case. */
    public static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Quotes each name, and lists them in parentheses. */
    public static String quoted(List<String> names) {
        return names.stream().map(SqlToken::quoted).collect(Collectors.joining(", ", "(", ")"));
    }

    public static String literal(String text) {
        return '\'' + text.replace("'", "''") + '\'';
    }

    /**
     * Returns the text of some tokens for the schema to store. It refuses tokens that would not be read back the same,
     * since the dump could then not be restored.
     */
    static String spellForDump(List<SqlToken> tokens) {
        for (SqlToken token : tokens) {
            // A few letters become a letter and a combining mark in upper case.
            if (token.kind == Kind.WORD && !token.text.chars().allMatch(SqlLexer::continuesWord)) {
                throw SqlError.refused("The unquoted name " + SqlError.excerpt(token.text), "quote it");
            }
        }
        return spell(tokens);
    }

    /** The text of some tokens, without comments and evenly spaced. */
    static String spell(List<SqlToken> tokens) {
        StringBuilder text = new StringBuilder();
        SqlToken last = null;
        for (SqlToken token : tokens) {
            if (last != null && !last.touches(token)) {
                text.append(' ');
            }
            text.append(token.spelling());
            last = token;
        }
        return text.toString();
    }

    boolean is(String wordOrSymbol) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(wordOrSymbol);
    }

    String spelling() {
        return switch (kind) {
            case QUOTED -> quoted(text);
            case STRING -> literal(text);
            case BINARY -> "X" + literal(text);
            default -> text;
        };
    }

    private boolean touches(SqlToken next) {
        return is("(")
                || is(".")
                || next.is(")")
                || next.is(",")
                || next.is(".")
                || (next.is("(") && kind == Kind.WORD && !SqlKeywords.isReserved(text));
    }
}
