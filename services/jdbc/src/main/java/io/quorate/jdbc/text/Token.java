package io.quorate.jdbc.text;

/**
 * A piece of SQL text.
 *
 * @param text a word in upper case, a quoted name without its quotes, or else the characters as written
 */
public record Token(Kind kind, String text) {
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        SYMBOL,
        /** A quote or comment that the text ends in. */
        UNCLOSED
    }

    /** Whether this is that keyword or symbol. */
    public boolean is(String expected) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(expected);
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }
}
