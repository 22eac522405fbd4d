package io.quorate.jdbc.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a statement is for, by its first words. The driver decides this itself: a master that could call a statement a
 * definition could make the driver commit half a transaction.
 *
 * @param name the savepoint or table that it names, or empty
 */
public record Intent(Kind kind, String name) {
    public enum Kind {
        /** It probably only reads. */
        QUERY,
        /** It changes the schema or the rights. */
        DEFINITION,
        OTHER,
        BEGIN,
        BEGIN_READ_ONLY,
        COMMIT,
        ROLLBACK,
        SAVEPOINT,
        ROLLBACK_TO,
        RELEASE,
        SHOW_TABLES,
        SHOW_SEQUENCES,
        SHOW_COLUMNS
    }

    private static final Set<String> QUERIES = Set.of("SELECT", "WITH", "VALUES", "TABLE", "(");
    private static final Set<String> DEFINITIONS =
            Set.of("CREATE", "ALTER", "DROP", "TRUNCATE", "COMMENT", "GRANT", "REVOKE", "RENAME", "ANALYZE");

    private static final int LONGEST_FORM = 5;
    private static final Map<String, Kind> FORMS = Map.ofEntries(
            Map.entry("BEGIN", Kind.BEGIN),
            Map.entry("BEGIN WORK", Kind.BEGIN),
            Map.entry("BEGIN TRANSACTION", Kind.BEGIN),
            Map.entry("START TRANSACTION", Kind.BEGIN),
            Map.entry("BEGIN READ ONLY", Kind.BEGIN_READ_ONLY),
            Map.entry("BEGIN TRANSACTION READ ONLY", Kind.BEGIN_READ_ONLY),
            Map.entry("START TRANSACTION READ ONLY", Kind.BEGIN_READ_ONLY),
            Map.entry("COMMIT", Kind.COMMIT),
            Map.entry("COMMIT WORK", Kind.COMMIT),
            Map.entry("ROLLBACK", Kind.ROLLBACK),
            Map.entry("ROLLBACK WORK", Kind.ROLLBACK),
            Map.entry("SHOW TABLES", Kind.SHOW_TABLES),
            Map.entry("SHOW SEQUENCES", Kind.SHOW_SEQUENCES));
    private static final Map<String, Kind> FORMS_BEFORE_A_NAME = Map.of(
            "SAVEPOINT", Kind.SAVEPOINT,
            "ROLLBACK TO", Kind.ROLLBACK_TO,
            "ROLLBACK TO SAVEPOINT", Kind.ROLLBACK_TO,
            "ROLLBACK WORK TO SAVEPOINT", Kind.ROLLBACK_TO,
            "RELEASE", Kind.RELEASE,
            "RELEASE SAVEPOINT", Kind.RELEASE,
            "SHOW COLUMNS FROM", Kind.SHOW_COLUMNS);

    public static Intent of(String sql) {
        Lexer lexer = new Lexer(sql);
        Token token = lexer.next();
        if (token != null && QUERIES.contains(spelling(token))) {
            return new Intent(Kind.QUERY, "");
        }
        if (token != null && DEFINITIONS.contains(spelling(token))) {
            return new Intent(Kind.DEFINITION, "");
        }
        List<Token> tokens = new ArrayList<>();
        for (; token != null && !token.is(";") && tokens.size() < LONGEST_FORM; token = lexer.next()) {
            tokens.add(token);
        }
        boolean whole = token == null || (token.is(";") && lexer.next() == null);
        return whole && !tokens.isEmpty() ? match(tokens) : new Intent(Kind.OTHER, "");
    }

    /** Whether the driver carries it out, so that the service never sees its text. */
    public boolean isLocal() {
        return kind != Kind.QUERY && kind != Kind.DEFINITION && kind != Kind.OTHER;
    }

    public boolean isShow() {
        return kind == Kind.SHOW_TABLES || kind == Kind.SHOW_SEQUENCES || kind == Kind.SHOW_COLUMNS;
    }

    private static Intent match(List<Token> tokens) {
        Token last = tokens.get(tokens.size() - 1);
        Kind named = FORMS_BEFORE_A_NAME.get(spelling(tokens.subList(0, tokens.size() - 1)));
        return named != null && last.isName()
                ? new Intent(named, last.text())
                : new Intent(FORMS.getOrDefault(spelling(tokens), Kind.OTHER), "");
    }

    private static String spelling(List<Token> tokens) {
        return tokens.stream().map(Intent::spelling).collect(Collectors.joining(" "));
    }

    private static String spelling(Token token) {
        return token.kind() == Token.Kind.QUOTED_NAME ? "\"" : token.text();
    }
}
