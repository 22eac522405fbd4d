package io.quorate.sql.backends;

import io.quorate.sql.differential.StatementGenerator;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What a statement gave, in a form that is equal for equal values on any database.
 *
 * @param state the SQLState of a failure, or empty
 * @param lines a query's rows in their order, a change's count and then all that the tables hold, or a failure's message
 */
public record ComparableResult(String state, List<String> lines) {
    private static final Pattern CLOCK_TIME = Pattern.compile("(?<=^|,)\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(?=$|,)");

    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(E[+-]\\d+)?");

    public static ComparableResult of(Connection connection, String sql) {
        try (Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                return new ComparableResult("", lines(statement.getResultSet()));
            }
            List<String> lines = new ArrayList<>(List.of("#" + statement.getUpdateCount()));
            for (String table : StatementGenerator.TABLES) {
                lines(statement.executeQuery("SELECT * FROM " + table)).stream()
                        .sorted()
                        .forEach(row -> lines.add(table + ": " + row));
            }
            return new ComparableResult("", lines);
        } catch (SQLException e) {
            return new ComparableResult(String.valueOf(e.getSQLState()), List.of(String.valueOf(e.getMessage())));
        }
    }

    public boolean failed() {
        return !state.isEmpty();
    }

    /** The values of a query with one column, in an order of their own. */
    public List<String> values() {
        return lines.stream().sorted().toList();
    }

    public boolean hasText() {
        return lines.stream().anyMatch(line -> line.startsWith("'"));
    }

    /** The same with each timestamp as the instant that it is in the JVM's zone. */
    public ComparableResult inInstants() {
        return new ComparableResult(
                state,
                lines.stream()
                        .map(line -> CLOCK_TIME
                                .matcher(line)
                                .replaceAll(found -> LocalDateTime.parse(found.group())
                                        .atZone(ZoneId.systemDefault())
                                        .toInstant()
                                        .toString()))
                        .toList());
    }

    public boolean agreesWith(ComparableResult other) {
        return state.equals(other.state) && (failed() || lines.equals(other.lines));
    }

    /** Whether it differs only in numbers that go on where the other's end, from the 16th place or digit on. */
    public boolean hasMorePlacesThan(ComparableResult other) {
        String[] own = String.join(",", lines).split(",", -1);
        String[] others = String.join(",", other.lines).split(",", -1);
        return own.length == others.length
                && IntStream.range(0, own.length)
                        .allMatch(i -> own[i].equals(others[i]) || continues(own[i], others[i]));
    }

    private static boolean continues(String number, String shorter) {
        if (!NUMBER.matcher(number).matches() || !NUMBER.matcher(shorter).matches()) {
            return false;
        }
        BigDecimal own = new BigDecimal(number);
        BigDecimal other = new BigDecimal(shorter);
        BigDecimal slack = other.abs().max(BigDecimal.ONE).movePointLeft(16);
        return own.scale() > Math.max(16, other.scale())
                && own.subtract(other).abs().compareTo(slack) < 0;
    }

    /** The first line that the other does not have in the same place. */
    public String against(ComparableResult other) {
        int at = Math.max(0, Arrays.mismatch(lines.toArray(), other.lines.toArray()));
        return state + " line " + (at + 1) + " of " + lines.size() + ": " + (at < lines.size() ? lines.get(at) : "");
    }

    /** A value, with dates and times as {@code java.time}'s, which owe nothing to the JVM's zone. */
    public static Object value(ResultSet rows, int column) throws SQLException {
        return switch (rows.getMetaData().getColumnTypeName(column).toUpperCase(Locale.ROOT)) {
            case "DATE" -> rows.getObject(column, LocalDate.class);
            case "TIME" -> rows.getObject(column, LocalTime.class);
            case "TIMESTAMP" -> rows.getObject(column, LocalDateTime.class);
            case "TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE" -> rows.getObject(column, OffsetDateTime.class);
            default -> rows.getObject(column);
        };
    }

    private static List<String> lines(ResultSet rows) throws SQLException {
        List<String> lines = new ArrayList<>();
        while (rows.next()) {
            StringJoiner line = new StringJoiner(",");
            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                line.add(text(value(rows, column)));
            }
            lines.add(line.toString());
        }
        return lines;
    }

    private static String text(Object value) {
        if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            return new BigDecimal(number.toString()).stripTrailingZeros().toString();
        }
        if (value instanceof OffsetDateTime stamp) {
            return stamp.toInstant().toString();
        }
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        return value instanceof String ? "'" + value + "'" : String.valueOf(value);
    }
}
