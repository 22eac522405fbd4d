package io.quorate.sql.h2;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.SqlService;
import io.quorate.sql.TextConnection;
import io.quorate.testkit.SoloCluster;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** H2 sorts part of a result with random pivots, which must not decide between rows that tie. */
class TiedRowsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT at FROM t ORDER BY at LIMIT 3",
                "SELECT at FROM t OFFSET 9 ROWS",
                "SELECT at FROM t ORDER BY 1",
                "SELECT at FROM t a, (VALUES (1)) b LIMIT 3",
                "SELECT x FROM t a (y, x) LIMIT 3",
                "SELECT MAX(at) FROM t GROUP BY id LIMIT 3",
                "SELECT CASE WHEN MOD(id, 2) = 0 THEN 1.0 ELSE 1.00 END FROM t LIMIT 5",
                "SELECT id FROM (SELECT * FROM t ORDER BY id DESC) x ORDER BY MOD(id, 2) LIMIT 3",
                "SELECT DISTINCT id, at FROM (SELECT * FROM t ORDER BY id DESC) x ORDER BY at LIMIT 3",
                "SELECT at, at FROM t UNION ALL SELECT at, at FROM t LIMIT 3",
                "SELECT at FROM t UNION ALL SELECT at FROM t ORDER BY at DESC LIMIT 3",
                "SELECT STRING_AGG(CAST(at AS VARCHAR), ',') FROM (SELECT at FROM t LIMIT 3) x"
            })
    void aCutResultIsTheSameEachTime(String query) throws SQLException {
        try (SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new)) {
            TextConnection ann = new TextConnection(cluster.client("ann"));
            ann.run("CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP WITH TIME ZONE)");
            for (int hour = 10; hour < 24; hour++) {
                ann.run("INSERT INTO t VALUES (%d, '2026-01-01 %d:00:00+%02d:00')".formatted(hour, hour, hour - 10));
            }

            Set<String> results = new HashSet<>();
            try (Statement statement = ann.connection.createStatement()) {
                statement.setMaxRows(query.matches(".* (LIMIT|OFFSET) .*") ? 0 : 4);
                for (int run = 0; run < 20; run++) {
                    StringBuilder result = new StringBuilder();
                    for (ResultSet rows = statement.executeQuery(query); rows.next(); ) {
                        result.append(rows.getString(1)).append('|');
                    }
                    results.add(result.toString());
                }
            }

            assertThat(results).singleElement().asString().isNotEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"LIMIT 2, 2", "OFFSET 2 ROWS, 3", "ORDER BY 1 DESC LIMIT 2, 2|3"})
    void aCutUnionMayNameTheOuterRow(String cut, String found) {
        try (SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new)) {
            TextConnection ann = new TextConnection(cluster.client("ann"));
            ann.run("CREATE TABLE t (id INT PRIMARY KEY)");
            ann.run("INSERT INTO t VALUES (2), (3)");
            String union = "SELECT u.id FROM t u WHERE u.id <= t.id UNION ALL SELECT 0 " + cut;

            assertThat(ann.attempt("SELECT id FROM t WHERE id IN (" + union + ")"))
                    .isEqualTo(found);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 0 FROM t a, t b LIMIT 2",
                "SELECT a.k FROM t a JOIN t b ON a.k = b.k ORDER BY a.k LIMIT 2"
            })
    void rowsThatCannotDifferAreNotAllRead(String query) {
        try (SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new)) {
            cluster.setMemoryBudget(16 << 20);
            TextConnection ann = new TextConnection(cluster.client("ann"));
            ann.run("CREATE TABLE t (id INT PRIMARY KEY, k INT, at TIMESTAMP WITH TIME ZONE)");
            ann.run("CREATE INDEX ON t (k)");
            ann.run(
                    "INSERT INTO t (id, k) WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 999)"
                            + " SELECT i, 0 FROM r");

            assertThat(ann.attempt(query)).isEqualTo("0|0");
        }
    }
}
