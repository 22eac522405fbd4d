package io.quorate.sql.syntax;

import java.util.List;
import java.util.stream.Collectors;

/** A word in upper case, or the content of anything else, with its offset in the statement. */
public record Token(Kind kind, String text, int offset) {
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

    /** A name as an identifier that keeps its case. */
    public static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Names as a list in parentheses. */
    public static String quoted(List<String> names) {
        return names.stream().map(Token::quoted).collect(Collectors.joining(", ", "(", ")"));
    }

    public static String literal(String text) {
        return '\'' + text.replace("'", "''") + '\'';
    }

    /** A spelling for the schema to keep, which must read back as the same tokens when a dump is restored. */
    static String spellForDump(List<Token> tokens) {
        for (Token token : tokens) {
            // A few letters become a letter and a combining mark in upper case.
            if (token.kind == Kind.WORD && !token.text.chars().allMatch(Lexer::continuesWord)) {
                throw SqlError.refused("The unquoted name " + SqlError.excerpt(token.text), "quote it");
            }
        }
        return spell(tokens);
    }

    /** The text of some tokens, without comments and evenly spaced. */
    static String spell(List<Token> tokens) {
        StringBuilder text = new StringBuilder();
        Token last = null;
        for (Token token : tokens) {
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

    private boolean touches(Token next) {
        return is("(")
                || is(".")
                || next.is(")")
                || next.is(",")
                || next.is(".")
                || (next.is("(") && kind == Kind.WORD && !Keywords.isReserved(text));
    }
}
