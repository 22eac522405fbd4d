package io.quorate.sql.syntax;

import io.quorate.jdbc.text.SqlScanner;
import io.quorate.jdbc.text.StableCaseMapping;
import io.quorate.sql.syntax.SqlToken.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;

/**
 * Turns a statement into the parser's tokens. {@link SqlScanner} finds the comments and quoted text; this class adds words,
 * numbers and operators, rewrites JDBC's escapes such as <code>{d '2001-02-03'}</code> as plain SQL, and reports errors.
 */
final class SqlLexer {
    private static final int MAX_NUMBER_CHARS = DeclaredType.MAX_DIGITS + 2;
    private static final Set<String> PAIRS = Set.of("<=", ">=", "<>", "!=", "||", "::");
    private static final Map<String, String> ESCAPES = Map.of(
            "D", "DATE", "T", "TIME", "TS", "TIMESTAMP", "ESCAPE", "ESCAPE", "LIMIT", "LIMIT", "FN", "", "OJ", "");

    private final String text;
    private final SqlScanner scanner;
    private final List<SqlToken> tokens = new ArrayList<>();
    private int openEscapes;

    private SqlLexer(String text) {
        this.text = text;
        this.scanner = new SqlScanner(text);
    }

    static List<SqlToken> tokens(String text, IntConsumer onCount) {
        SqlLexer lexer = new SqlLexer(text);
        while (lexer.skipBlanks()) {
            lexer.token();
            onCount.accept(lexer.tokens.size());
        }
        if (lexer.openEscapes > 0) {
            throw syntaxError(text, text.length(), "a { is not closed");
        }
        lexer.tokens.add(new SqlToken(Kind.END, "", text.length()));
        return lexer.tokens;
    }

    static SqlError syntaxError(String text, int offset, String problem) {
        long line = 1 + text.chars().limit(offset).filter(c -> c == '\n').count();
        int column = offset - text.lastIndexOf('\n', offset - 1);
        return new SqlError("42001", "Syntax error at line " + line + ", column " + column + ": " + problem + ".");
    }

    static boolean continuesWord(int next) {
        return StableCaseMapping.isLetter((char) next) || isDigit(next) || next == '_' || next == '$';
    }

    private void token() {
        int start = scanner.position();
        char first = scanner.peek(0);
        if (scanner.isAtQuote()) {
            String content = quoted();
            Kind kind = first == '\'' ? Kind.STRING : Kind.QUOTED;
            tokens.add(new SqlToken(kind, first == '`' ? StableCaseMapping.upper(content) : content, start));
        } else if (isDigit(first) || (first == '.' && isDigit(scanner.peek(1)))) {
            number();
        } else if (StableCaseMapping.isLetter(first) || first == '_') {
            wordOrPrefixedString();
        } else if (first == '{') {
            escape();
        } else if (first == '}' && openEscapes > 0) {
            openEscapes--;
            scanner.skip(1);
        } else {
            boolean pair = start + 2 <= text.length() && PAIRS.contains(text.substring(start, start + 2));
            scanner.skip(pair ? 2 : Character.charCount(text.codePointAt(start)));
            tokens.add(new SqlToken(Kind.SYMBOL, text.substring(start, scanner.position()), start));
        }
    }

    /** Reads a word, a binary literal such as {@code X'00'}, or the prefix of {@code N'text'}, which is dropped. */
    private void wordOrPrefixedString() {
        int start = scanner.position();
        String word = word();
        boolean beforeString = scanner.peek(0) == '\'';
        if (beforeString && word.equals("X")) {
            tokens.add(new SqlToken(Kind.BINARY, quoted(), start));
        } else if (!beforeString || !word.equals("N")) {
            tokens.add(new SqlToken(Kind.WORD, word, start));
        }
    }

    private String word() {
        return StableCaseMapping.upper(scanner.readWhile(SqlLexer::continuesWord));
    }

    private void escape() {
        int start = scanner.position();
        scanner.skip(1);
        skipBlanks();
        String word = word();
        String plain = ESCAPES.get(word);
        if (plain == null) {
            throw SqlError.refused("The escape {" + SqlError.excerpt(word) + " ...}");
        }
        openEscapes++;
        if (!plain.isEmpty()) {
            tokens.add(new SqlToken(Kind.WORD, plain, start));
        }
    }

    private void number() {
        int start = scanner.position();
        skipDigits();
        if (scanner.peek(0) == '.') {
            scanner.skip(1);
            skipDigits();
        }
        int sign = scanner.peek(1) == '+' || scanner.peek(1) == '-' ? 1 : 0;
        if ((scanner.peek(0) == 'e' || scanner.peek(0) == 'E') && isDigit(scanner.peek(1 + sign))) {
            scanner.skip(1 + sign);
            skipDigits();
        }
        // Without this check, 0x1F would be read as 0 with the alias X1F.
        if (StableCaseMapping.isLetter(scanner.peek(0)) || scanner.peek(0) == '_') {
            throw syntaxError(text, start, "a number runs into a word");
        }
        if (scanner.position() - start > MAX_NUMBER_CHARS) {
            throw SqlError.limit("the digits of a number", DeclaredType.MAX_DIGITS);
        }
        tokens.add(new SqlToken(
                Kind.NUMBER, text.substring(start, scanner.position()).toUpperCase(Locale.ROOT), start));
    }

    private void skipDigits() {
        while (isDigit(scanner.peek(0))) {
            scanner.skip(1);
        }
    }

    private String quoted() {
        int start = scanner.position();
        String content = scanner.readQuoted();
        if (content == null) {
            throw syntaxError(text, start, "a " + text.charAt(start) + " is not closed");
        }
        return content;
    }

    /** Moves past white space and comments, and returns whether any text is left. */
    private boolean skipBlanks() {
        boolean more = scanner.skipBlanks();
        if (scanner.isInBlockComment()) {
            throw syntaxError(text, scanner.pieceStart(), "a comment is not closed");
        }
        return more;
    }

    private static boolean isDigit(int character) {
        return character >= '0' && character <= '9';
    }
}
