package io.quorate.sql.differential;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random statements on three tables: one with a key and indexes, its child, and one with neither. */
public final class StatementGenerator {
    /** A parent comes before its child. */
    public static final List<String> TABLES = List.of("p", "q", "h");

    static final List<String> SCHEMA = List.of(
            "CREATE TABLE p (" + GeneratedValues.COLUMNS
                    + ", PRIMARY KEY (i), UNIQUE (s, b), CHECK (d <> 2.5 OR k > 0))",
            "CREATE INDEX by_k ON p (k, d)",
            "CREATE INDEX by_c ON p (c DESC)",
            "CREATE INDEX by_ts ON p (ts)",
            "CREATE TABLE q (" + GeneratedValues.COLUMNS
                    + ", PRIMARY KEY (s, i), FOREIGN KEY (k) REFERENCES p ON DELETE SET NULL ON UPDATE CASCADE)",
            "CREATE INDEX by_e ON q (e)",
            "CREATE INDEX by_v ON q (v, u, dt, f)",
            "CREATE TABLE h (" + GeneratedValues.COLUMNS + ")");

    private final Random random;
    private final ExpressionGenerator expressions;
    private final boolean determinate;
    private int aliases;

    /** @param determinate whether every order and every cut is spelled out, so that no engine has a choice of rows */
    public StatementGenerator(long seed, boolean determinate) {
        this.determinate = determinate;
        random = new Random(seed);
        expressions = new ExpressionGenerator(random, this);
    }

    public String insert() {
        StringJoiner columns = new StringJoiner(", ");
        StringJoiner values = new StringJoiner(", ");
        for (GeneratedValues kind : GeneratedValues.values()) {
            for (String column : kind.columns) {
                // Mostly values that fit, or few rows would ever arrive.
                boolean narrow = List.of("i", "k", "d", "r").contains(column);
                columns.add(column);
                values.add(
                        narrow
                                ? expressions.pick(kind.literals.subList(0, kind == GeneratedValues.FLOAT ? 7 : 9))
                                : expressions.literal(kind));
            }
        }
        return "INSERT INTO " + table() + " (" + columns + ") VALUES (" + values + ")";
    }

    String next() {
        aliases = 0;
        return switch (random.nextInt(20)) {
            case 0, 1 -> insert();
            case 2, 3 -> change();
            case 4 -> expressions.pick("BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT s", "ROLLBACK TO s");
            default -> query();
        };
    }

    String scalar(GeneratedValues kind, int depth) {
        return within(from -> random.nextBoolean()
                ? "SELECT " + aggregate(kind, depth) + from + where(depth)
                : "SELECT " + expressions.of(kind, depth) + from + where(depth) + order(key(), 1) + " LIMIT 1");
    }

    String select(List<GeneratedValues> kinds, int depth) {
        if (random.nextInt(8) == 0 && depth > 0) {
            return "(" + select(kinds, depth - 1) + ") " + expressions.pick("UNION", "UNION ALL", "EXCEPT", "INTERSECT")
                    + " (" + select(kinds, depth - 1) + ")";
        }
        return within(from -> {
            if (random.nextInt(4) > 0) {
                return "SELECT " + expressions.pick("", "", "DISTINCT ")
                        + list(kinds, kind -> expressions.of(kind, depth)) + from + where(depth);
            }
            List<String> keys = new ArrayList<>();
            String items = list(kinds, kind -> {
                if (random.nextBoolean()) {
                    return aggregate(kind, depth);
                }
                keys.add("(" + expressions.of(kind, random.nextInt(2)) + ")");
                return keys.get(keys.size() - 1);
            });
            return "SELECT " + items + from + where(depth)
                    + (keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys))
                    + (random.nextInt(3) == 0 ? " HAVING " + aggregate(GeneratedValues.INT, 0) + " > 1" : "");
        });
    }

    private String query() {
        List<GeneratedValues> kinds =
                Stream.generate(expressions::kind).limit(1 + random.nextInt(3)).toList();
        int depth = random.nextInt(4);
        if (random.nextInt(4) == 0) {
            return within(from -> "SELECT " + list(kinds, expressions::column) + from + where(depth)
                    + order(key(), kinds.size()) + cut());
        }
        if (determinate && random.nextInt(10) == 0) {
            return "SELECT * FROM ("
                    + within(from -> "SELECT " + expressions.column(kinds.get(0)) + from + where(1) + order(key(), 1))
                    + ") o" + cut();
        }
        return select(kinds, depth) + order(random.nextInt(3) == 0 ? "1" + direction() : "", kinds.size()) + cut();
    }

    private String change() {
        String table = table();
        expressions.aliases.add(table);
        GeneratedValues kind = expressions.kind();
        String sql = switch (random.nextInt(6)) {
            case 0 ->
                "DELETE FROM " + table + " WHERE " + table + ".i = " + expressions.literal(GeneratedValues.INT)
                        + " AND " + expressions.of(GeneratedValues.BOOLEAN, 1);
            case 1 -> "UPDATE " + table + " SET i = " + expressions.pick("i + 1", "3 - i", "i / 2") + where(1);
            default ->
                "UPDATE " + table + " SET " + expressions.pick(kind.columns) + " = " + expressions.of(kind, 2)
                        + where(2);
        };
        expressions.aliases.clear();
        return random.nextInt(12) == 0
                ? "INSERT INTO h (i, s) " + select(List.of(GeneratedValues.INT, GeneratedValues.TEXT), 1) + order("", 2)
                        + " LIMIT 2"
                : sql;
    }

    /** Writes a query whose expressions can name its own tables, and those around it. */
    private String within(UnaryOperator<String> query) {
        List<String> outer = List.copyOf(expressions.aliases);
        expressions.aliases.clear();
        StringBuilder from = new StringBuilder(" FROM " + source());
        while (random.nextInt(outer.isEmpty() ? 3 : 8) == 0 && expressions.aliases.size() < 3) {
            GeneratedValues kind = expressions.kind();
            String left = expressions.column(kind);
            from.append(expressions.pick(" JOIN ", " LEFT JOIN ", " LEFT JOIN ", " RIGHT JOIN "))
                    .append(source());
            from.append(" ON ")
                    .append(left)
                    .append(" = a")
                    .append(aliases)
                    .append('.')
                    .append(expressions.pick(kind.columns));
            from.append(
                    random.nextInt(3) == 0
                            ? expressions.pick(" AND ", " OR ") + expressions.of(GeneratedValues.BOOLEAN, 1)
                            : "");
        }
        if (random.nextBoolean()) {
            expressions.aliases.addAll(outer);
        }
        String sql = query.apply(from.toString());
        expressions.aliases.clear();
        expressions.aliases.addAll(outer);
        return sql;
    }

    private String source() {
        String source = table();
        if (random.nextInt(5) == 0) {
            List<String> beside = List.copyOf(expressions.aliases);
            expressions.aliases.clear();
            expressions.aliases.add(source);
            Function<GeneratedValues, String> items = kind -> kind.columns.stream()
                    .map(column -> (random.nextInt(4) == 0 ? expressions.of(kind, 1) + " AS " : "") + column)
                    .collect(Collectors.joining(", "));
            String cut = cut();
            int width = Arrays.stream(GeneratedValues.values())
                    .mapToInt(kind -> kind.columns.size())
                    .sum();
            source = "(SELECT " + expressions.pick("", "DISTINCT ") + list(List.of(GeneratedValues.values()), items)
                    + " FROM " + source + where(1) + (cut.isEmpty() ? "" : order("", width) + cut) + ")";
            expressions.aliases.clear();
            expressions.aliases.addAll(beside);
        }
        expressions.aliases.add("a" + ++aliases);
        return source + " a" + aliases;
    }

    private String aggregate(GeneratedValues kind, int depth) {
        String function = switch (kind) {
            case INT -> expressions.pick("COUNT", "SUM", "MIN", "MAX");
            case DECIMAL -> expressions.pick("SUM", "AVG", "MIN");
            case BOOLEAN -> expressions.pick("EVERY", "BOOL_OR");
            default -> expressions.pick("MIN", "MAX");
        };
        String argument = expressions.of(function.equals("COUNT") ? expressions.kind() : kind, Math.min(depth, 1));
        return function.equals("COUNT") && random.nextBoolean()
                ? "COUNT(*)"
                : function + expressions.pick("(", "(", "(DISTINCT ") + argument + ")"
                        + (random.nextInt(8) == 0
                                ? " FILTER (WHERE " + expressions.of(GeneratedValues.BOOLEAN, 1) + ")"
                                : "");
    }

    private String where(int depth) {
        if (random.nextInt(4) == 0) {
            // Such a test lets an engine use an index.
            GeneratedValues kind = expressions.kind();
            return " WHERE " + expressions.column(kind) + expressions.pick(" = ", " = ", " < ", " >= ", " <> ")
                    + expressions.of(
                            kind == GeneratedValues.INT && random.nextBoolean() ? GeneratedValues.DECIMAL : kind, 0);
        }
        return random.nextBoolean() ? "" : " WHERE " + expressions.of(GeneratedValues.BOOLEAN, depth);
    }

    /** An ORDER BY that starts with a key, which may be empty, for a query of so many columns. */
    private String order(String key, int columns) {
        StringJoiner keys = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        if (!key.isEmpty()) {
            keys.add(key);
        }
        for (int column = 1; determinate && column <= columns; column++) {
            keys.add(column + " NULLS FIRST");
        }
        return keys.toString();
    }

    private String key() {
        return "(" + expressions.of(expressions.kind(), 1) + ")" + direction();
    }

    private String direction() {
        return determinate
                ? expressions.pick(" NULLS FIRST", " DESC NULLS LAST", " NULLS LAST", " DESC NULLS FIRST")
                : expressions.pick("", " DESC", " NULLS LAST", " DESC NULLS FIRST");
    }

    private String cut() {
        return random.nextInt(4) > 0
                ? ""
                : " LIMIT " + random.nextInt(5) + expressions.pick("", " OFFSET 1", " OFFSET 50");
    }

    private String table() {
        return expressions.pick(TABLES);
    }

    private static String list(List<GeneratedValues> kinds, Function<GeneratedValues, String> item) {
        return kinds.stream().map(item).collect(Collectors.joining(", "));
    }
}
