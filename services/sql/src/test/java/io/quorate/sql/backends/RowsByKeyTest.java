package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.jdbc.QuorateDataSource;
import io.quorate.sql.SqlService;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** On H2, the portable dialect reads and writes single rows without a statement. On HSQLDB it sends statements. */
class RowsByKeyTest {
    private static final LocalDateTime NOON = LocalDateTime.of(2026, 1, 1, 12, 0);

    /** Each @ stands for a value of the key's type. */
    private static final List<String> STATEMENTS = List.of(
            "INSERT INTO t (k, part, v) VALUES (@, 1, @)",
            "INSERT INTO t (k, part, v) VALUES (@, 1, @)",
            "SELECT * FROM t WHERE k = @ AND part = 1",
            "SELECT * FROM t WHERE k = @",
            "SELECT v, v, n FROM t WHERE k = @ AND part = 1 FOR UPDATE",
            "SELECT k FROM t WHERE v = @",
            "UPDATE t SET v = @ WHERE k = @",
            "UPDATE t SET k = @ WHERE k = @ AND part = 1",
            "UPDATE t SET n = n + 1, v = COALESCE(v, k) WHERE k = @",
            "UPDATE t SET n = n * 1.5 + CHAR_LENGTH(note), v = k WHERE k = @ AND part = 1",
            "UPDATE t SET note = CASE WHEN note LIKE 'a%' THEN UPPER(note) ELSE 'ab' END WHERE k = @",
            "UPDATE t SET n = 100 / MOD(n, 3) WHERE k = @",
            "UPDATE t SET n = (SELECT COUNT(*) FROM t) WHERE k = @",
            "DELETE FROM t WHERE k = @",
            "SELECT * FROM t");

    static Stream<Arguments> keys() {
        return Stream.of(
                key("INT", 1, 2, -3, 2L, new BigDecimal("1.0"), 1.5),
                key("BIGINT", 1L, Long.MAX_VALUE, Long.MIN_VALUE, 1),
                key("NUMERIC(5, 2)", new BigDecimal("1.50"), new BigDecimal("1.5"), new BigDecimal("100.25"), 2),
                key("NUMERIC", new BigDecimal("1.50"), new BigDecimal("1.5"), 2),
                key("DOUBLE PRECISION", 0.0, -0.0, 1.5, 2),
                key("REAL", 0.1f, 0.1, 2f),
                key("VARCHAR(3)", "a", "a ", "A", "", "long"),
                key("CHAR(3)", "a", "a  ", "b"),
                key("VARBINARY(3)", new byte[] {1}, new byte[] {1, 0}, new byte[0]),
                key("BOOLEAN", true, false),
                key("DATE", NOON.toLocalDate(), LocalDate.of(1583, 1, 1), LocalDate.of(9999, 12, 31)),
                key("TIME", LocalTime.NOON, LocalTime.NOON.plusNanos(400), LocalTime.MIDNIGHT),
                key("TIMESTAMP", NOON, NOON.plusNanos(400), NOON.plusNanos(600), NOON.plusNanos(1000)),
                key(
                        "TIMESTAMP WITH TIME ZONE",
                        OffsetDateTime.parse("2026-01-01T12:00Z"),
                        OffsetDateTime.parse("2026-01-01T14:00+02:00"),
                        NOON.plusHours(1)),
                key("UUID", new UUID(1, 2), new UUID(-1, 2)));
    }

    private static Arguments key(String type, Object... values) {
        return Arguments.of(type, Arrays.asList(Arrays.copyOf(values, values.length + 1)));
    }

    @ParameterizedTest
    @MethodSource("keys")
    void bothWaysGiveTheSameOutcomes(String type, List<Object> values, @TempDir Path folder) throws Exception {
        try (ServiceCopy direct = new ServiceCopy(
                        "H2", () -> SqlService.portable("jdbc:h2:file:" + folder.resolve("db"), "", ""));
                ServiceCopy sending = new ServiceCopy("HSQLDB", Backend.PORTABLE_ON_HSQLDB.services(null))) {
            for (String key : List.of("k", "part, k")) {
                String table =
                        "CREATE TABLE t (k %s, part INT, v %s, n INT DEFAULT 1, note TEXT DEFAULT 'a', PRIMARY KEY (%s))"
                                .formatted(type, type, key);
                List<String> expected = outcomes(sending, table, values);

                assertThat(outcomes(direct, table, values)).isEqualTo(expected);
                assertThat(expected).anyMatch(outcome -> outcome.startsWith("UPDATE") && outcome.endsWith("#1"));
            }
        }
    }

    @Test
    void anotherTransactionsChangesAreNotSeen() throws Exception {
        try (ServiceCopy copy = new ServiceCopy("H2", SqlService::portable);
                Connection other = new QuorateDataSource(copy.cluster.client("bob")).getConnection();
                Statement changes = other.createStatement()) {
            run(copy, "CREATE TABLE t (a INT, b INT, n INT, PRIMARY KEY (a, b))");
            run(copy, "INSERT INTO t VALUES (1, 1, 10), (1, 2, 20), (1, 3, 30)");
            other.setAutoCommit(false);
            for (String change : List.of(
                    "UPDATE t SET n = 11 WHERE b = 1",
                    "DELETE FROM t WHERE b > 1",
                    "INSERT INTO t VALUES (1, 2, 21), (1, 4, 41)")) {
                changes.execute(change);
                // A query of the whole table sends the change to the database.
                changes.execute("SELECT * FROM t");
            }

            assertThat(Stream.of(1, 2, 3, 4).map(b -> run(copy, "SELECT n FROM t WHERE a = 1 AND b = " + b)))
                    .containsExactly("10", "20", "30", "");
            other.commit();
            assertThat(Stream.of(1, 2, 3, 4).map(b -> run(copy, "SELECT n FROM t WHERE a = 1 AND b = " + b)))
                    .containsExactly("11", "21", "", "41");
        }
    }

    @Test
    void aLaterSnapshotIsNotGivenAnEarlierOnesResult() throws Exception {
        try (ServiceCopy copy = new ServiceCopy("H2", SqlService::portable);
                Connection reader = new QuorateDataSource(copy.cluster.client("bob")).getConnection();
                Statement queries = reader.createStatement()) {
            run(copy, "CREATE TABLE t (n INT)");
            reader.setAutoCommit(false);
            reader.setReadOnly(true);
            for (int rows = 1; rows < 4; rows++) {
                run(copy, "INSERT INTO t VALUES (1)");
                for (String query : List.of("SELECT SUM(n) FROM t", "SELECT (SELECT SUM(n) FROM t)")) {
                    try (ResultSet sum = queries.executeQuery(query)) {
                        assertThat(sum.next()).isTrue();
                        assertThat(sum.getInt(1)).isEqualTo(rows);
                    }
                }
                // This has H2 prepare the queries again, while the snapshot is open.
                run(copy, "CREATE TABLE other" + rows + " (n INT)");
                queries.execute("SELECT SUM(n) FROM t");
                reader.commit();
            }
        }
    }

    private static List<String> outcomes(ServiceCopy copy, String table, List<Object> values) throws SQLException {
        run(copy, table);
        run(copy, "CREATE INDEX ON t (v)");
        copy.connection.setAutoCommit(false);
        Random random = new Random(table.hashCode());
        List<String> outcomes = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            String sql = STATEMENTS.get(random.nextInt(STATEMENTS.size()));
            List<Object> parameters = new ArrayList<>();
            sql.chars().filter(c -> c == '@').forEach(c -> parameters.add(values.get(random.nextInt(values.size()))));
            outcomes.add(sql + " gave " + copy.attempt(sql.replace('@', '?'), parameters, false));
            switch (random.nextInt(8)) {
                case 0 -> copy.connection.rollback();
                case 1, 2, 3 -> copy.connection.commit();
                default -> {}
            }
        }
        copy.connection.setAutoCommit(true);
        run(copy, "DROP TABLE t");
        return outcomes;
    }

    private static String run(ServiceCopy copy, String sql) {
        String outcome = copy.attempt(sql, List.of(), false);
        assertThat(outcome).as(sql).doesNotStartWith("!");
        return outcome;
    }
}
