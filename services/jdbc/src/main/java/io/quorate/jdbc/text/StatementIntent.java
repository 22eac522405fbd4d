package io.quorate.jdbc.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What kind of statement a text is, judged by its first words. This decides how the driver sends it, or whether the
 * driver carries it out itself, as it does for COMMIT or SHOW.
 *
 * <p>The driver does not ask the master. A definition commits the open transaction, so a lying master that called an
 * ordinary statement a definition could make the driver commit half a transaction.
 *
 * @param name the savepoint or table that the statement names, or empty
 */
public record StatementIntent(Kind kind, String name) {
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

    /**
     * A token of the statement.
     *
     * @param spelling a word in upper case, or else the token's first character, so that quoted text matches no keyword
     * @param name the savepoint or table that the token could name, or null if it is not a name
     */
    private record Word(String spelling, @Nullable String name) {
        boolean isSemicolon() {
            return spelling.equals(";");
        }
    }

    public static StatementIntent of(String sql) {
        SqlScanner scanner = new SqlScanner(sql);
        Word word = next(scanner);
        if (word != null && QUERIES.contains(word.spelling())) {
            return new StatementIntent(Kind.QUERY, "");
        }
        if (word != null && DEFINITIONS.contains(word.spelling())) {
            return new StatementIntent(Kind.DEFINITION, "");
        }
        List<Word> words = new ArrayList<>();
        for (; word != null && !word.isSemicolon() && words.size() < LONGEST_FORM; word = next(scanner)) {
            words.add(word);
        }
        boolean whole = (word == null || (word.isSemicolon() && next(scanner) == null)) && !scanner.isInBlockComment();
        return whole && !words.isEmpty() ? match(words) : new StatementIntent(Kind.OTHER, "");
    }

    /** Whether the driver carries it out, so that the service never sees its text. */
    public boolean isLocal() {
        return kind != Kind.QUERY && kind != Kind.DEFINITION && kind != Kind.OTHER;
    }

    public boolean isShow() {
        return kind == Kind.SHOW_TABLES || kind == Kind.SHOW_SEQUENCES || kind == Kind.SHOW_COLUMNS;
    }

    private static @Nullable Word next(SqlScanner scanner) {
        if (!scanner.skipBlanks()) {
            return null;
        }
        char first = scanner.peek(0);
        if (scanner.isAtQuote()) {
            String content = scanner.readQuoted();
            if (content == null || first == '\'') {
                return new Word(String.valueOf(first), null);
            }
            // As in the service, only double quotes keep the case of a name.
            return new Word(String.valueOf(first), first == '`' ? StableCaseMapping.upper(content) : content);
        }
        String word = scanner.readWhile(c -> Character.isLetterOrDigit(c) || c == '_' || c == '$')
                .toUpperCase(Locale.ROOT);
        if (word.isEmpty()) {
            scanner.skip(1);
            return new Word(String.valueOf(first), null);
        }
        return new Word(word, word);
    }

    private static StatementIntent match(List<Word> words) {
        String name = words.get(words.size() - 1).name();
        Kind named = FORMS_BEFORE_A_NAME.get(spelling(words.subList(0, words.size() - 1)));
        return named != null && name != null
                ? new StatementIntent(named, name)
                : new StatementIntent(FORMS.getOrDefault(spelling(words), Kind.OTHER), "");
    }

    private static String spelling(List<Word> words) {
        return words.stream().map(Word::spelling).collect(Collectors.joining(" "));
    }
}
