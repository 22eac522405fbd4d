package io.quorate.sql.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.SqlService;
import io.quorate.sql.TextConnection;
import io.quorate.testkit.SoloCluster;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica that has altered a table in place must answer like one that has restored it from a checkpoint. */
class InPlaceAlterationTest {
    @ParameterizedTest
    @ValueSource(strings = {"b.id = a.id", "b.n = a.id", "b.id + 0 = a.id"})
    void anOuterJoinGivesNullForAnAddedColumn(String condition) {
        try (SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new)) {
            TextConnection ann = new TextConnection(cluster.client("ann"));
            ann.run("CREATE TABLE a (id INT PRIMARY KEY)");
            ann.run("CREATE TABLE b (id INT PRIMARY KEY, n INT UNIQUE)");
            ann.run("INSERT INTO a VALUES (1), (2)");
            ann.run("INSERT INTO b VALUES (1, 1)");
            String join = "SELECT a.id, b.* FROM a LEFT JOIN b ON " + condition + " ORDER BY a.id";
            assertThat(ann.run(join)).isEqualTo("1,1,1|2,null,null");

            ann.run("ALTER TABLE b ADD COLUMN added INT");
            String altered = ann.attempt(join);
            cluster.restart();

            assertThat(altered).isEqualTo(ann.run(join)).isEqualTo("1,1,1,null|2,null,null,null");
        }
    }
}
