package io.quorate.sql.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Random statements with names, types and sizes that an engine might stumble over. It runs them itself, since it builds on
 * the tables that were accepted.
 */
public final class HostileStatements {
    /** Words of the engines, of their catalogs and of the service's own SQL, and what looks like a marker or an escape. */
    private static final List<String> NAMES = List.of(
            "texts",
            "TEXTS",
            "$TEXT",
            "$tables 2",
            "$1",
            "$$",
            "?",
            "{fn x}",
            "%s",
            "\\",
            "a\"b",
            "a'b",
            "a;--",
            "/*",
            " ",
            "a ",
            "a.b",
            "xmin",
            "XMIN",
            "ctid",
            "tableoid",
            "OID",
            "_ROWID_",
            "ROWNUM",
            "pg_class",
            "DUAL",
            "SYSTEM_RANGE",
            "SYSTEM_LOBS",
            "INFORMATION_SCHEMA",
            "QUORATE",
            "PUBLIC",
            "SELECT",
            "NULL",
            "USER",
            "VALUE",
            "KEY",
            "C1",
            "c1",
            "T1",
            "N",
            "SYS_IDX_1",
            "PRIMARY_KEY_1",
            "a\nb",
            "\u0001",
            "é",
            "漢".repeat(30),
            "😀",
            "\uFFFF",
            "x".repeat(63) + "a",
            "x".repeat(63) + "b",
            "y".repeat(128));

    private static final List<Column> TYPES = List.of(
            type("TINYINT", "127", "-128", "0"),
            type("INT", "2147483647", "-2147483648", "0", "1"),
            type("BIGINT", "9223372036854775807", "-9223372036854775808", "0", "1"),
            type("NUMERIC", "19.99", "0", "9".repeat(60), "0." + "0".repeat(39) + "1"),
            type("NUMERIC(1000)", "9".repeat(1000), "-1", "0"),
            type("NUMERIC(1000, 1000)", "0." + "9".repeat(1000), "0"),
            type("NUMERIC(1000, 500)", "9".repeat(500) + "." + "9".repeat(500), "3"),
            type("NUMERIC(1, 5)", "0.00001", "0"),
            type("REAL", "3.4E38", "1E-45", "-0E0", "CAST('NaN' AS REAL)"),
            type("DOUBLE PRECISION", "1.7E308", "4.9E-324", "CAST('Infinity' AS DOUBLE)"),
            type("BOOLEAN", "TRUE", "FALSE"),
            type("CHAR(1)", "''", "'ß'", "'\uD83D\uDE00'"),
            type("CHAR(1024)", "' '", "'$TEXT'", "'" + "漢".repeat(1024) + "'"),
            type("VARCHAR(1)", "'?'", "'\\'", "''''"),
            type("VARCHAR(20000000)", "'{d x}'", "'\uFFFF'", "'" + "漢".repeat(700) + "'", "'\u0000'"),
            type("TEXT", "'%'", "'" + "ß漢😀 ".repeat(2000) + "'", "'" + "a".repeat(200_000) + "'"),
            type("CLOB", "''", "'" + "İ".repeat(9000) + "'"),
            type("ENUM('', ' ', '$TEXT', 'a''b')", "'$TEXT'", "'a''b'"),
            type("BINARY(1024)", "X''", "X'ff'"),
            type("VARBINARY", "X'00'", "X'" + "fe".repeat(1990) + "'"),
            type("BLOB", "X''", "X'" + "00".repeat(100_000) + "'"),
            type("DATE", "DATE '9999-12-31'", "DATE '1583-01-01'", "DATE '0001-01-01'"),
            type("TIME(9)", "TIME '23:59:59.999999999'", "TIME '00:00:00'"),
            type("TIMESTAMP(9)", "TIMESTAMP '9999-12-31 23:59:59.999999999'", "TIMESTAMP '1583-01-01 00:00:00'"),
            type(
                    "TIMESTAMP(0) WITH TIME ZONE",
                    "TIMESTAMP WITH TIME ZONE '9999-12-31 23:59:59-18:00'",
                    "TIMESTAMP WITH TIME ZONE '1583-01-01 00:00:00+18:00'",
                    "TIMESTAMP '2024-03-10 02:30:00'"),
            type("UUID", "CAST('ffffffff-ffff-ffff-ffff-ffffffffffff' AS UUID)"));

    /** Each @ stands for the expression so far. */
    private static final List<String> OPERATIONS = List.of(
            "(@ || @)",
            "(@ * @)",
            "(@ + 1)",
            "(1 / @)",
            "(@ / 0.0000003)",
            "(- @)",
            "MOD(@, 7)",
            "ROUND(@, 999)",
            "UPPER(@)",
            "LOWER(@)",
            "TRIM(@)",
            "REPLACE(@, 'a', 'aaaaaaaaaaaaaaaa')",
            "REPEAT(@, 2000)",
            "LPAD(@, 9000000)",
            "SUBSTRING(@, 2147483647, 2147483647)",
            "LEFT(@, -2147483648)",
            "COALESCE(@, NULL)",
            "NULLIF(@, @)",
            "GREATEST(@, @)",
            "CASE WHEN @ IS NULL THEN NULL ELSE @ END",
            "CAST(@ AS VARCHAR)",
            "CAST(@ AS VARBINARY)",
            "CAST(@ AS CHAR(1024))",
            "CAST(@ AS NUMERIC(1000, 500))",
            "CAST(@ AS DOUBLE)",
            "CAST(@ AS TIMESTAMP)",
            "CAST(@ AS DATE)",
            "EXTRACT(SECOND FROM @)",
            "(@ LIKE '%a%a%b')",
            "(SELECT @)");

    private static final int MOST_TABLES = 5;
    private static final int MOST_CHARACTERS = 900_000;

    private record Column(String name, String type, List<String> values) {}

    private record Table(String name, List<Column> columns) {}

    private final Random random;
    private final Predicate<String> database;
    private final List<Table> tables = new ArrayList<>();
    private final List<String> views = new ArrayList<>();

    /** @param database runs a statement, and gives whether it succeeded */
    public HostileStatements(long seed, Predicate<String> database) {
        this.random = new Random(seed);
        this.database = database;
    }

    /** Runs about so many statements. */
    public void run(int statements) {
        for (int i = 0; i < statements; i++) {
            if (tables.isEmpty() || (tables.size() < MOST_TABLES && random.nextInt(8) == 0)) {
                createTable();
                continue;
            }
            Table table = pick(tables);
            switch (random.nextInt(12)) {
                case 0, 1, 2 -> attempt(insert(table));
                case 3 -> attempt(change(table));
                case 4, 5 -> alter(table);
                case 6 -> createView(table);
                default -> attempt(query(table));
            }
        }
    }

    /** Drops what it has made, and gives whether all of that succeeded. */
    public boolean dropAll() {
        Collections.reverse(views);
        return views.stream().allMatch(view -> attempt("DROP VIEW IF EXISTS " + view + " CASCADE"))
                && tables.stream().allMatch(table -> attempt("DROP TABLE " + table.name() + " CASCADE"));
    }

    /** Makes {@code numbers}, whose joins with itself have millions of rows. {@link #dropAll} drops it too. */
    public void addLargeTable(int rows) {
        Table table = new Table("numbers", new ArrayList<>(List.of(new Column("i", "INT", List.of("0", "1")))));
        if (attempt("CREATE TABLE numbers (i INT)")) {
            tables.add(table);
            attempt("INSERT INTO numbers VALUES " + joined(rows, ", ", i -> "(" + i + ")"));
        }
    }

    /** A statement that is short enough to read: long repetitions are counted, and the end is cut off. */
    public static String abridged(String sql) {
        String text = Pattern.compile("(.{1,5}?)\\1{20,}+")
                .matcher(sql.substring(0, Math.min(sql.length(), 20_000)))
                .replaceAll(run -> Matcher.quoteReplacement(
                        "<" + run.group().length() / run.group(1).length() + " times " + run.group(1) + ">"));
        return text.length() <= 1500 && sql.length() <= 20_000
                ? text
                : text.substring(0, Math.min(text.length(), 1500)) + ".. (" + sql.length() + " characters)";
    }

    private void createTable() {
        Map<String, Column> columns = new LinkedHashMap<>();
        int width = random.nextInt(10) == 0 ? size(1000) : 1 + random.nextInt(6);
        Column common = pick(TYPES);
        for (int i = 0; i < width; i++) {
            Column column = i < 6 ? newColumn() : new Column("w" + i, common.type(), common.values());
            columns.put(column.name(), column);
        }
        Table table = new Table(name(), new ArrayList<>(columns.values()));
        String key = random.nextBoolean() ? ", CONSTRAINT " + name() + " PRIMARY KEY (" + someColumns(table) + ")" : "";
        if (attempt("CREATE TABLE " + table.name() + " (" + list(table.columns(), this::definition) + key + ")")) {
            tables.add(table);
        }
    }

    private void createView(Table table) {
        String view = name();
        if (attempt("CREATE VIEW " + view + " AS " + query(table))) {
            views.add(view);
            attempt("SELECT * FROM " + view + " LIMIT 3");
            if (random.nextInt(4) > 0) {
                attempt("DROP VIEW " + view);
                views.remove(view);
            }
        }
    }

    private void alter(Table table) {
        String alter = "ALTER TABLE " + table.name();
        List<Column> columns = table.columns();
        int at = random.nextInt(columns.size());
        Column old = columns.get(at);
        Column fresh = newColumn();
        Table other = pick(tables);
        switch (random.nextInt(10)) {
            case 0, 1 -> ifAccepted(alter + " ADD COLUMN " + definition(fresh), () -> columns.add(fresh));
            case 2 -> ifAccepted(alter + " DROP COLUMN " + old.name(), () -> columns.remove(at));
            case 3 ->
                ifAccepted(
                        alter + " RENAME COLUMN " + old.name() + " TO " + fresh.name(),
                        () -> columns.set(at, new Column(fresh.name(), old.type(), old.values())));
            case 4 ->
                ifAccepted(
                        alter + " ALTER COLUMN " + old.name() + " SET DATA TYPE " + fresh.type(),
                        () -> columns.set(at, new Column(old.name(), fresh.type(), fresh.values())));
            case 5 ->
                ifAccepted(
                        alter + " RENAME TO " + fresh.name(),
                        () -> tables.set(tables.indexOf(table), new Table(fresh.name(), columns)));
            case 6 ->
                attempt(alter + " ADD CONSTRAINT " + name() + " FOREIGN KEY (" + old.name() + ") REFERENCES "
                        + other.name() + " ON DELETE CASCADE");
            case 7 ->
                attempt(alter + " ADD CONSTRAINT " + name() + " CHECK (" + expression(old.name())
                        + " IS NOT NULL OR TRUE)");
            default ->
                attempt("CREATE " + pick(List.of("", "UNIQUE ")) + "INDEX " + name() + " ON " + table.name() + " ("
                        + someColumns(table) + ")");
        }
    }

    private String insert(Table table) {
        return "INSERT INTO " + table.name() + " VALUES "
                + joined(1 + random.nextInt(3), ", ", row -> "(" + list(table.columns(), this::value) + ")");
    }

    private String change(Table table) {
        Column column = pick(table.columns());
        String name = table.name();
        return switch (random.nextInt(5)) {
            case 0 -> "DELETE FROM " + name + " WHERE " + column.name() + " = " + value(column);
            case 1 -> "INSERT INTO " + name + " SELECT a.* FROM " + name + " a, " + name + " b LIMIT " + size(300);
            case 2 ->
                "MERGE INTO " + name + " KEY (" + column.name() + ") VALUES (" + list(table.columns(), this::value)
                        + ")";
            default -> "UPDATE " + name + " SET " + column.name() + " = " + expression(column.name());
        };
    }

    private String query(Table table) {
        Column column = pick(table.columns());
        String alias = name();
        String from = " FROM " + table.name() + " " + alias;
        String named = alias + "." + column.name();
        String item = expression(named);
        Table other = pick(tables);
        String product = from + ", " + other.name() + " o";
        String beside = "o." + pick(other.columns()).name();
        return switch (random.nextInt(18)) {
            case 0 -> "SELECT DISTINCT *" + from;
            case 1 -> "SELECT " + item + product + " ORDER BY " + beside;
            case 2 -> "SELECT " + item + ", " + beside + ", COUNT(*)" + product + " GROUP BY 1, 2";
            case 3 -> "SELECT COUNT(*) FROM (SELECT DISTINCT " + item + " x, " + beside + " y" + product + ") d";
            case 4 ->
                "SELECT " + joined(size(400), ", ", i -> pick(List.of("MAX(", "COUNT(DISTINCT ")) + item + ") m" + i)
                        + product + " GROUP BY " + beside;
            case 5 -> "SELECT " + pick(List.of("SUM", "AVG", "MIN", "LISTAGG")) + "(" + item + ")" + product;
            case 6 ->
                "SELECT 1" + from + " WHERE " + named + " IN (" + joined(size(20_000), ", ", i -> value(column)) + ")";
            case 7 -> "SELECT 1" + from + " WHERE " + joined(size(1200), " OR ", i -> named + " < " + value(column));
            case 8 -> "SELECT " + joined(size(1700), ", ", i -> named + " k" + i) + from + " ORDER BY 1";
            case 9 ->
                "SELECT COUNT(*)" + from
                        + joined(
                                size(70),
                                "",
                                i -> " LEFT JOIN " + table.name() + " j" + i + " ON j" + i + "." + column.name() + " = "
                                        + named);
            case 10 ->
                joined(size(110), pick(List.of(" UNION ", " UNION ALL ", " EXCEPT ")), i -> "SELECT " + item + from);
            case 11 ->
                nested(
                        "SELECT " + item + " x" + from,
                        size(12),
                        pick(List.of(
                                "SELECT x FROM (@) d ORDER BY x DESC",
                                "SELECT DISTINCT x FROM (@) d",
                                "SELECT MAX(x) x FROM (@) d",
                                "WITH w AS (@) SELECT a.x FROM w a, w b")));
            case 12 -> "SELECT " + nested(named, size(120), pick(OPERATIONS)) + from;
            case 13 ->
                "SELECT " + named + from + " WHERE " + named + " NOT IN (SELECT " + beside + " FROM " + other.name()
                        + " o WHERE " + item + " IS NOT NULL)";
            case 14 -> "SELECT " + item + ", RANK() OVER (ORDER BY " + beside + ")" + product;
            case 15 ->
                "SELECT " + item + from + " LIMIT 2147483647 OFFSET "
                        + pick(List.of("1", "2147483647", "9223372036854775807"));
            default -> "SELECT " + item + " AS " + name() + from + " ORDER BY 1";
        };
    }

    private String expression(String column) {
        String expression = column;
        for (int i = random.nextInt(3); i > 0; i--) {
            expression = pick(OPERATIONS).replace("@", expression);
        }
        return expression;
    }

    private static String nested(String innermost, int depth, String form) {
        String text = innermost;
        for (int i = 0; i < depth && text.length() < MOST_CHARACTERS / 4; i++) {
            text = form.replace("@", text);
        }
        return text;
    }

    private String definition(Column column) {
        return column.name() + " " + column.type() + (random.nextInt(8) == 0 ? " DEFAULT " + value(column) : "");
    }

    private Column newColumn() {
        Column type = pick(TYPES);
        return new Column(name(), type.type(), type.values());
    }

    private String someColumns(Table table) {
        List<Column> columns = new ArrayList<>(table.columns());
        Collections.shuffle(columns, random);
        return list(columns.subList(0, Math.min(columns.size(), size(40))), Column::name);
    }

    private String value(Column column) {
        return random.nextInt(8) == 0 ? "NULL" : pick(column.values());
    }

    private String name() {
        return '"' + pick(NAMES).replace("\"", "\"\"") + '"';
    }

    /** From 1 to the most, with each order of magnitude as likely as another. */
    private int size(int most) {
        return (int) Math.pow(most + 1, random.nextDouble());
    }

    private void ifAccepted(String sql, Runnable remember) {
        if (attempt(sql)) {
            remember.run();
        }
    }

    private boolean attempt(String sql) {
        return database.test(sql);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Stops early rather than make a text that the driver would not even send. */
    private static String joined(int count, String separator, IntFunction<String> part) {
        StringJoiner parts = new StringJoiner(separator);
        for (int i = 0; i < count && parts.length() < MOST_CHARACTERS; i++) {
            parts.add(part.apply(i));
        }
        return parts.toString();
    }

    private static String list(List<Column> columns, Function<Column, String> part) {
        return joined(columns.size(), ", ", i -> part.apply(columns.get(i)));
    }

    private static Column type(String type, String... values) {
        return new Column("", type, List.of(values));
    }
}
