package io.quorate.sql.h2;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.SqlService;
import io.quorate.sql.TextConnection;
import io.quorate.testkit.SoloCluster;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The dialect h2 remembers how it has translated a text, which must show in no answer. */
class RepeatedStatementsTest {
    private final SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new);
    private final TextConnection caller = new TextConnection(cluster.client("ada"));

    @AfterEach
    void close() throws SQLException {
        caller.close();
        cluster.close();
    }

    @Test
    void aTextFollowsItsParametersTypes() {
        assertThat(caller.run("SELECT ? + 1", 1)).isEqualTo("2");
        assertThat(caller.attempt("SELECT ? + 1", "1e99999")).startsWith("!22003 The exponent");
    }

    @Test
    void aTextFollowsTheSchema() {
        caller.run("CREATE VIEW v AS SELECT 1 n");
        assertThat(caller.run("SELECT n FROM v")).isEqualTo("1");
        caller.run("DROP VIEW v");
        caller.run("CREATE VIEW v AS SELECT 2 n");
        assertThat(caller.run("SELECT n FROM v")).isEqualTo("2");
    }

    /** H2's own LIKE serves for a prefix, and would backtrack for years over the second pattern. */
    @Test
    void aPatternIsJudgedEachTime() {
        String text = "a".repeat(200);
        assertThat(caller.run("SELECT 1 WHERE ? LIKE ?", text, "a%")).isEqualTo("1");
        assertThat(caller.run("SELECT 1 WHERE ? LIKE ?", text, "%a".repeat(30) + "b"))
                .isEmpty();
    }
}
