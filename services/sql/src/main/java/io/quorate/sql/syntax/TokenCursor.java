package io.quorate.sql.syntax;

import io.quorate.jdbc.protocol.MetadataTopic;
import io.quorate.sql.syntax.SqlToken.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The tokens of a statement and the parser's position in them. The position never moves back, so parsing takes time in
 * proportion to the length of the text.
 */
public final class TokenCursor {
    public static final int MAX_NAME_CHARS = 128;

    /**
     * Limits nesting to far less than a stack holds, because a stack overflow would come at a different depth on each
     * replica.
     */
    private static final int MAX_DEPTH = 100;

    private final String text;
    private final List<SqlToken> tokens;
    private int at;
    private int depth;

    public TokenCursor(String text) {
        this(text, count -> {});
    }

    /** The consumer is told how many tokens there are so far, and may refuse the text by throwing. */
    public TokenCursor(String text, IntConsumer onCount) {
        this.text = text;
        this.tokens = SqlLexer.tokens(text, onCount);
    }

    /** The length of the whole text. */
    public int chars() {
        return text.length();
    }

    public SqlToken peek(int ahead) {
        return tokens.get(Math.min(at + ahead, tokens.size() - 1));
    }

    /** Whether these words or symbols come next. */
    public boolean at(String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!peek(i).is(words[i])) {
                return false;
            }
        }
        return true;
    }

    /** Consumes these words or symbols if they all come next, and returns whether they did. */
    public boolean accept(String... words) {
        boolean found = at(words);
        at += found ? words.length : 0;
        return found;
    }

    /** Consumes and returns one of these words or symbols, or returns null if none comes next. */
    public @Nullable String acceptAny(String... choices) {
        for (String choice : choices) {
            if (accept(choice)) {
                return choice;
            }
        }
        return null;
    }

    public void expect(String... words) {
        for (String word : words) {
            expectAny(word);
        }
    }

    public String expectAny(String... choices) {
        String found = acceptAny(choices);
        if (found == null) {
            throw expected(String.join(" or ", choices));
        }
        return found;
    }

    public void expectEnd() {
        boolean ended = accept(";");
        if (peek(0).kind() != Kind.END) {
            throw ended ? SqlError.refused("More than one statement in a call") : expected("the end of the statement");
        }
    }

    public boolean atName() {
        SqlToken next = peek(0);
        return next.kind() == Kind.QUOTED || (next.kind() == Kind.WORD && !SqlKeywords.isReserved(next.text()));
    }

    public String name() {
        if (!atName()) {
            throw expected("a name");
        }
        String name = next().text();
        if (name.length() > MAX_NAME_CHARS) {
            throw SqlError.limit("the characters of a name", MAX_NAME_CHARS);
        }
        if (name.isEmpty() || name.startsWith("$") || name.equals("_ROWID_")) {
            throw SqlError.refused("The name " + SqlToken.quoted(name), "it is empty, or kept for the service");
        }
        return name;
    }

    /** The name of something in the schema, which may be qualified. */
    public String objectName() {
        String name = name();
        if (!accept(".")) {
            return name;
        }
        requireSchema(name);
        return name();
    }

    public static void requireSchema(String name) {
        if (!name.equals(MetadataTopic.SCHEMA)) {
            throw new SqlError(
                    "3F000", "There is no schema " + name + "; the only one is " + MetadataTopic.SCHEMA + ".");
        }
    }

    /** Names in parentheses. */
    public List<String> names() {
        return parenthesized(this::name);
    }

    public String string() {
        return take(Kind.STRING, "a string");
    }

    /** A whole number with an optional sign. */
    public long integer() {
        String sign = "-".equals(acceptAny("-", "+")) ? "-" : "";
        int offset = peek(0).offset();
        try {
            return Long.parseLong(sign + take(Kind.NUMBER, "a number"));
        } catch (NumberFormatException e) {
            throw SqlLexer.syntaxError(text, offset, "expected a whole number of 64 bits");
        }
    }

    /** One or more items with commas between. */
    public <T> List<T> list(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(","));
        return List.copyOf(items);
    }

    public <T> List<T> parenthesized(Supplier<T> item) {
        expect("(");
        List<T> items = list(item);
        expect(")");
        return items;
    }

    public SqlError expected(String what) {
        SqlToken found = peek(0);
        if (found.is(found.text()) && SqlKeywords.isRefused(found.text())) {
            return SqlError.refused(found.text());
        }
        String spelling = found.kind() == Kind.END ? "the end" : SqlError.excerpt(found.spelling());
        return SqlLexer.syntaxError(text, found.offset(), "expected " + what + " but found " + spelling);
    }

    /**
     * Returns the error that these words followed by the next one are not supported, or a syntax error if no word comes
     * next.
     */
    public SqlError refusedAfter(String words) {
        return peek(0).kind() == Kind.WORD
                ? SqlError.refused(words + " " + SqlError.excerpt(peek(0).text()))
                : expected("a keyword");
    }

    public int mark() {
        return at;
    }

    public List<SqlToken> since(int mark) {
        return tokens.subList(mark, at);
    }

    SqlToken next() {
        SqlToken token = peek(0);
        at = Math.min(at + 1, tokens.size() - 1);
        return token;
    }

    <T> T nested(Supplier<T> part) {
        if (++depth > MAX_DEPTH) {
            throw SqlError.limit("nesting", MAX_DEPTH);
        }
        T parsed = part.get();
        depth--;
        return parsed;
    }

    private String take(Kind kind, String what) {
        if (peek(0).kind() != kind) {
            throw expected(what);
        }
        return next().text();
    }
}
