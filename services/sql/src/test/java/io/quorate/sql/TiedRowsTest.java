package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.testkit.SoloCluster;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** H2 sorts part of a result with random pivots, which must not decide between rows that tie. */
class TiedRowsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT at FROM t ORDER BY at LIMIT 3",
                "SELECT at FROM t OFFSET 9 ROWS",
                "SELECT at FROM t ORDER BY 1",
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
            Caller ann = new Caller(cluster.client("ann"));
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
}
