package io.quorate.sql;

import io.quorate.testkit.SoloCluster;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlDialectTest {
    @Test
    void everydaySqlMeansWhatItDoesOnPlainH2() throws SQLException {
        SoftAssertions all = new SoftAssertions();
        try (SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new);
                TextConnection ours = new TextConnection(cluster.client("ada"));
                TextConnection plain = new TextConnection(DriverManager.getConnection("jdbc:h2:mem:;TIME ZONE=UTC"))) {
            for (String sql : Scripts.read("everyday.sql")) {
                String expected = plain.run(sql);
                String actual = ours.attempt(sql);
                if (sql.matches("(?is).*order by [^()]*")) {
                    all.assertThat(actual).as(sql).isEqualTo(expected);
                } else {
                    all.assertThat(actual.split("\\|", -1))
                            .as(sql)
                            .containsExactlyInAnyOrder(expected.split("\\|", -1));
                }
            }
        }
        all.assertAll();
    }

    /** Each line is a statement, then {@code =>} and its outcome, or the start of its error. */
    @ParameterizedTest
    @ValueSource(strings = {"definitions.sql", "determinism.sql", "conversions.sql", "refusals.sql"})
    void aCopyRestoredBeforeEveryStatementGivesTheSameOutcomesAndDump(String script) throws SQLException {
        SoftAssertions all = new SoftAssertions();
        try (SoloCluster<SqlService> steady = SoloCluster.of(SqlService::new);
                SoloCluster<SqlService> restored = SoloCluster.of(SqlService::new);
                TextConnection first = new TextConnection(steady.client("ada"));
                TextConnection second = new TextConnection(restored.client("ada"))) {
            for (String line : Scripts.read(script)) {
                String[] parts = line.split(" => ?", -1);
                byte[] before = steady.snapshot();
                String outcome = first.attempt(parts[0]);
                all.assertThat(second.attempt(parts[0])).as(line).isEqualTo(outcome);
                if (parts.length == 1) {
                    all.assertThat(outcome).as(line).startsWith("#");
                } else if (parts[1].startsWith("!")) {
                    all.assertThat(outcome).as(line).startsWith(parts[1]);
                } else {
                    all.assertThat(outcome).as(line).isEqualTo(parts[1]);
                }
                if (outcome.startsWith("!0A") || outcome.startsWith("!42")) {
                    all.assertThat(Arrays.equals(steady.snapshot(), before))
                            .as("unchanged by " + line)
                            .isTrue();
                } else {
                    restored.restart();
                }
                all.assertThat(Arrays.equals(restored.snapshot(), steady.snapshot()))
                        .as("dump after " + line)
                        .isTrue();
            }
        }
        all.assertAll();
    }
}
