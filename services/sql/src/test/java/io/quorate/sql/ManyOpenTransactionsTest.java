package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.testkit.SoloCluster;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An engine must have room for all the snapshots and transactions that the service admits, and for ordered work too. */
class ManyOpenTransactionsTest {
    private static final int MORE_THAN_ADMITTED = 600;

    /** A replay opens snapshots in this way, since the calls that end them are not in the log. */
    @ParameterizedTest
    @CsvSource({"h2, true, false", "h2, false, true", "h2, true, true", "portable, true, true"})
    void orderedWritesGoOnBesideAsManyAsClientsCanOpen(String dialect, boolean snapshots, boolean transactions) {
        try (SoloCluster<SqlService> cluster =
                SoloCluster.of(dialect.equals("h2") ? SqlService::new : SqlService::portable)) {
            TextConnection ada = new TextConnection(cluster.client("ada"));
            ada.run("create table t (id int primary key)");
            List<Client> clients =
                    Stream.of("bob", "cy", "di").map(cluster::client).toList();
            for (int i = 0; i < MORE_THAN_ADMITTED; i++) {
                ProtocolTransaction wire = new ProtocolTransaction(clients.get(i % clients.size()));
                if (snapshots) {
                    assertThat(wire.order(new SqlRequest.OpenSnapshot(new UUID(0, i))))
                            .isInstanceOf(SqlReply.Opened.class);
                }
                if (transactions) {
                    assertThat(wire.run("insert into t values (" + i + ")"))
                            .isInstanceOf(StatementOutcome.Counts.class);
                }
            }
            assertThat(ada.run("insert into t values (-1)")).isEqualTo("#1");
            assertThat(ada.run("select id from t")).isEqualTo("-1");
        }
    }
}
