package io.quorate.sql.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.sql.SqlService;
import io.quorate.sql.TextConnection;
import io.quorate.testkit.SoloCluster;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which queries of the default engine fit the 4 MiB that a statement has here. */
class StatementMemoryTest {
    private static SoloCluster<SqlService> cluster;
    private static TextConnection ann;

    @BeforeAll
    static void fill() {
        cluster = SoloCluster.of(SqlService::new);
        cluster.setMemoryBudget(16 << 20);
        ann = new TextConnection(cluster.client("ann"));
        ann.run("CREATE TABLE t (id INT PRIMARY KEY, n INT, d NUMERIC(1000))");
        ann.run("INSERT INTO t WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 300)"
                + " SELECT i, i % 10, CAST(REPEAT('9', 900) AS NUMERIC(1000)) FROM r");
    }

    @AfterAll
    static void close() {
        cluster.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "SELECT COUNT(*) FROM (SELECT DISTINCT a.n, b.n m FROM t a, t b) x | 100",
                "SELECT COUNT(*) FROM (SELECT DISTINCT CONCAT('n', b.n) s FROM t a, t b) x | 10",
                "SELECT COUNT(*) FROM (SELECT a.n FROM t a, t b UNION SELECT b.n + 1 FROM t a, t b) x | 11",
                "SELECT COUNT(DISTINCT b.n) FROM t a, t b | 10",
                "SELECT MIN(DISTINCT b.n), AVG(DISTINCT b.n), SUM(DISTINCT CAST(b.n AS DOUBLE)) FROM t a, t b | 0,4.5,45",
                "SELECT SUM(DISTINCT a.n + b.n) FROM t a, t b | 171",
                "SELECT MAX(CONCAT('n', b.n)) FROM t a, t b | n9",
                "SELECT SUM((SELECT COUNT(*) FROM t c WHERE c.id = a.id + b.id + 300)) FROM t a, t b | 0",
                "SELECT SUM((SELECT c.n + 1 FROM t c WHERE c.id = b.id)) FROM t a, t b | 495000",
                "SELECT SUM((SELECT b.n FROM t b WHERE b.id <> a.id ORDER BY b.n DESC LIMIT 1)) FROM t a | 2700",
                "SELECT SUM((SELECT MAX(b.id) FROM t b WHERE a.id > 0 GROUP BY b.id + 0 ORDER BY 1 LIMIT 1)) FROM t a | 300"
            })
    void aQueryThatKeepsLittleRunsOverManyRows(String query, String result) {
        assertThat(ann.attempt(query)).isEqualTo(result);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT DISTINCT a.id, b.id FROM t a, t b",
                "SELECT LENGTH(x.s), ROW_NUMBER() OVER () FROM t a LEFT JOIN (SELECT id, REPEAT('x', 20000 + id) s FROM t) x ON x.id = a.id",
                "SELECT COUNT(DISTINCT a.id * 1000 + b.id) FROM t a, t b",
                "SELECT COUNT(DISTINCT b.id) FROM t a, t b GROUP BY a.id + 0",
                "SELECT MAX(REPEAT('x', 20000 + id)) FROM t GROUP BY id + 0",
                "SELECT (SELECT b.id FROM t b, t c WHERE b.id <= a.id ORDER BY b.n LIMIT 1) FROM t a WHERE a.id IN (1, 300)",
                "SELECT x.s FROM t a LEFT JOIN (SELECT id, REPEAT('x', 20000 + id) s FROM t) x ON x.id = a.id ORDER BY a.n",
                "WITH RECURSIVE r (i, s) AS (SELECT 1, 'x' UNION ALL SELECT i + 1, REPEAT('x', 20000 + i) FROM r"
                        + " WHERE i < 300) SELECT COUNT(*) FROM r"
            })
    void aQueryThatKeepsMuchIsRefused(String query) {
        assertThat(ann.attempt(query)).startsWith("!53200");
    }

    /** H2 plans such a statement again when it runs it, which takes enough steps for the meters to be due. */
    @Test
    void aQueryWithLikeIsMeteredOnlyOnceItIsPlanned() {
        String lookups = "(SELECT n FROM t WHERE id = 1 AND CONCAT('n', n) LIKE 'n%') + ".repeat(12);

        assertThat(ann.attempt("SELECT " + lookups + "(SELECT SUM(n) FROM t)")).isEqualTo("1362");
    }

    @Test
    void eachRunOfABatchWithLikeIsMetered() throws SQLException {
        try (PreparedStatement delete = ann.connection.prepareStatement(
                "DELETE FROM t WHERE id = 1 AND 0 > (SELECT"
                        + " COUNT(DISTINCT a.id * 1000 + b.id) FROM t a, t b WHERE a.id <= ? AND CONCAT('n', a.n) LIKE 'n%')")) {
            for (int rows : new int[] {10, 300}) {
                delete.setInt(1, rows);
                delete.addBatch();
            }

            assertThatThrownBy(delete::executeBatch)
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("53200"));
        }
    }

    @Test
    void aGroupIsChargedForEachAggregate() {
        assertThat(ann.attempt(greatestOf(30, "SUM(n + %d)"))).doesNotStartWith("!");
        assertThat(ann.attempt(greatestOf(300, "SUM(n + %d)"))).startsWith("!53200");
    }

    @Test
    void aGroupIsChargedForTheDigitsOfItsSums() {
        assertThat(ann.attempt(greatestOf(30, "SUM(d)"))).startsWith("!53200");
    }

    private static String greatestOf(int count, String aggregate) {
        return IntStream.range(0, count)
                .mapToObj(aggregate::formatted)
                .collect(Collectors.joining(", ", "SELECT GREATEST(", ") > 0 FROM t GROUP BY id + 0"));
    }

    /** H2 would make all the copies first, which together are more than any heap of a test. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "INSERT INTO wide SELECT 2, NULL, %s FROM wide | body | 53200",
                "UPDATE wide SET %s | c%d = body | 53200",
                "SELECT %s FROM wide | c0 | 54000"
            })
    void aRowOfManyCopiesOfOneLongValueIsRefusedBeforeTheyAreMade(String statement, String column, String state) {
        try (SoloCluster<SqlService> own = SoloCluster.of(SqlService::new)) {
            own.setMemoryBudget(256 << 20);
            TextConnection bob = new TextConnection(own.client("bob"));
            bob.run("CREATE TABLE wide (id INT PRIMARY KEY, body TEXT, " + many("c%d VARBINARY") + ")");
            bob.run("INSERT INTO wide (id, body) VALUES (1, REPEAT('水', 1000000))");
            bob.run("UPDATE wide SET c0 = body");

            assertThat(bob.attempt(statement.formatted(many(column)))).startsWith("!" + state);
        }
    }

    private static String many(String column) {
        return IntStream.range(0, 900).mapToObj(column::formatted).collect(Collectors.joining(", "));
    }

    @Test
    void generatedTextsCountOnlyUntilTheirRowIsStored() {
        try (SoloCluster<SqlService> own = SoloCluster.of(SqlService::new)) {
            own.setMemoryBudget(64 << 20);
            TextConnection bob = new TextConnection(own.client("bob"));
            bob.run("CREATE TABLE spelt (id INT PRIMARY KEY, b VARBINARY, c TEXT GENERATED ALWAYS AS (b))");
            for (int id = 0; id < 90; id++) {
                bob.run("INSERT INTO spelt (id, b) VALUES (?, ?)", id, new byte[100_000]);
            }

            assertThat(bob.attempt("ALTER TABLE spelt ALTER COLUMN id BIGINT")).isEqualTo("#0");
        }
    }

    @Test
    void generatedTextsOfOneLongBinaryStringAreRefusedBeforeTheyAreMade() {
        try (SoloCluster<SqlService> own = SoloCluster.of(SqlService::new)) {
            own.setMemoryBudget(256 << 20);
            TextConnection bob = new TextConnection(own.client("bob"));
            bob.run("CREATE TABLE wide (b VARBINARY, " + many("c%d TEXT GENERATED ALWAYS AS (b)") + ")");
            bob.run("INSERT INTO wide (b) VALUES (X'41')");

            assertThat(bob.attempt("INSERT INTO wide (b) VALUES (REPEAT('水', 1000000))"))
                    .startsWith("!53200");
            own.restart();
            assertThat(bob.attempt("SELECT c899 FROM wide")).isEqualTo("A");
        }
    }
}
