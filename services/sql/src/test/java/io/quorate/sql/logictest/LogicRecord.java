package io.quorate.sql.logictest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One record of SQLite's logic tests: a statement that must succeed or fail, or a query with its result. */
record LogicRecord(List<String> header, String sql, List<String> expected) {
    /** How a record went. A wrong answer includes a statement that should have failed. */
    enum Verdict {
        PASSED,
        FAILED,
        WRONG
    }

    record Result(Verdict verdict, String detail) {}

    /** The records that are not meant for one other database. */
    static List<LogicRecord> parse(String file) {
        List<LogicRecord> records = new ArrayList<>();
        for (String paragraph : file.replace("\r", "").split("\n\n+", -1)) {
            List<String> lines = paragraph
                    .lines()
                    .filter(line -> !line.startsWith("#") && !line.startsWith("skipif"))
                    .toList();
            if (lines.isEmpty()) {
                continue;
            }
            List<String> header = List.of(lines.get(0).trim().split(" +", -1));
            if (header.get(0).equals("halt")) {
                break;
            }
            if (header.get(0).equals("statement") || header.get(0).equals("query")) {
                int rule = lines.contains("----") ? lines.indexOf("----") : lines.size();
                records.add(new LogicRecord(
                        header,
                        String.join("\n", lines.subList(1, rule)),
                        lines.subList(Math.min(rule + 1, lines.size()), lines.size())));
            }
        }
        return records;
    }

    Result runOn(Connection connection) {
        boolean mustFail = header.get(1).equals("error");
        try (Statement statement = connection.createStatement()) {
            if (header.get(0).equals("statement")) {
                statement.execute(sql);
                return new Result(mustFail ? Verdict.WRONG : Verdict.PASSED, "it succeeded");
            }
            List<String> values = values(statement.executeQuery(sql));
            boolean hashed = expected.size() == 1 && expected.get(0).contains(" values hashing to ");
            List<String> actual = hashed ? List.of(values.size() + " values hashing to " + hash(values)) : values;
            return new Result(actual.equals(expected) ? Verdict.PASSED : Verdict.WRONG, actual.toString());
        } catch (SQLException e) {
            return new Result(mustFail ? Verdict.PASSED : Verdict.FAILED, e.getSQLState() + " " + e.getMessage());
        }
    }

    private List<String> values(ResultSet result) throws SQLException {
        String types = header.get(1);
        List<String[]> rows = new ArrayList<>();
        while (result.next()) {
            String[] row = new String[result.getMetaData().getColumnCount()];
            for (int i = 0; i < row.length; i++) {
                row[i] = format(result.getObject(i + 1), types.charAt(Math.min(i, types.length() - 1)));
            }
            rows.add(row);
        }
        if (header.contains("rowsort")) {
            rows.sort(Arrays::compare);
        }
        Stream<String> values = rows.stream().flatMap(Stream::of);
        return (header.contains("valuesort") ? values.sorted() : values).toList();
    }

    private static String format(Object value, char type) {
        if (value == null) {
            return "NULL";
        }
        if (type == 'T') {
            return value.toString().isEmpty() ? "(empty)" : value.toString();
        }
        BigDecimal number = value instanceof Number
                ? new BigDecimal(value.toString())
                : Boolean.TRUE.equals(value) ? BigDecimal.ONE : BigDecimal.ZERO;
        return type == 'R'
                ? String.format(Locale.ROOT, "%.3f", number)
                : number.toBigInteger().toString();
    }

    private static String hash(List<String> values) {
        try {
            MessageDigest md5 = MessageDigest.getInstance("MD5");
            values.forEach(value -> md5.update((value + "\n").getBytes(UTF_8)));
            return HexFormat.of().formatHex(md5.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }
}
