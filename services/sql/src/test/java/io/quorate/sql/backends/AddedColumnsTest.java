package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.SqlService;
import io.quorate.sql.differential.EngineCopies;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The service adds a column to H2's tables by itself, in the heap and in files. HSQLDB's own ALTER TABLE shows what must result. */
class AddedColumnsTest {
    private static final List<String> TYPES = List.of(
            "BOOLEAN",
            "SMALLINT",
            "DECIMAL(9, 2)",
            "NUMERIC",
            "REAL",
            "CHAR(3)",
            "VARCHAR(5)",
            "TEXT",
            "BLOB",
            "TIMESTAMP(6)",
            "TIMESTAMP(3) WITH TIME ZONE",
            "DATE",
            "TIME(6)",
            "UUID");

    @ParameterizedTest
    @ValueSource(strings = {", PRIMARY KEY (a)", ", PRIMARY KEY (b, a)", ""})
    void everyEngineGivesTheSameRowsAfterwards(String key, @TempDir Path folder) throws Exception {
        try (EngineCopies engines = new EngineCopies(null)) {
            engines.copies.add(new ServiceCopy(
                    "H2 in files", () -> SqlService.portable("jdbc:h2:file:" + folder.resolve("db"), "", "")));
            agreed(engines, "CREATE TABLE t (a INT, b INT, n INT" + key + ")");
            agreed(engines, "CREATE INDEX by_n ON t (n, b)");
            agreed(engines, "INSERT INTO t VALUES (1, 1, 10), (2, 1, 20), (3, 2, 20)");
            String join = "SELECT x.a, y.* FROM t x LEFT JOIN t y ON y.n = x.n + 10 AND y.b = 1 ORDER BY 1";
            assertThat(agreed(engines, join)).endsWith("3,null,null,null");

            for (int i = 0; i < TYPES.size(); i++) {
                agreed(engines, "ALTER TABLE t ADD COLUMN c" + i + " " + TYPES.get(i));
                agreed(engines, "INSERT INTO t (a, b, n) VALUES (" + (10 + i) + ", 1, 20)");
                agreed(engines, join);
            }
            agreed(
                    engines,
                    "UPDATE t SET c0 = TRUE, c1 = 7, c2 = 1.25, c3 = 0.123456789, c4 = 1.5, c5 = 'a', c6 = 'b ', c7 = 'c',"
                            + " c8 = X'01ff', c9 = '2020-01-02 03:04:05.123456', c10 = '2020-01-02 03:04:05.123+02:00',"
                            + " c11 = '2020-01-02', c12 = '03:04:05.123456', c13 = '00000000-0000-0001-0000-000000000002'"
                            + " WHERE n = 20 AND b = 2");
            agreed(engines, "CREATE INDEX by_added ON t (c1, c6)");
            agreed(engines, "DELETE FROM t WHERE n = 20 AND b = 1 AND a > 12");

            assertThat(agreed(engines, "SELECT a, c2, c3 FROM t WHERE c1 = 7")).endsWith("3,1.25,0.123456789");
            agreed(engines, "SELECT * FROM t WHERE b = 2 AND a = 3");
            agreed(engines, join);
            engines.assertSameDumps("after the columns were added");
        }
    }

    private static String agreed(EngineCopies engines, String sql) {
        List<String> outcomes =
                List.copyOf(engines.attempt(sql, List.of(), true).values());
        assertThat(outcomes).as(sql).containsOnly(outcomes.get(0)).noneMatch(outcome -> outcome.startsWith("!"));
        return outcomes.get(0);
    }
}
