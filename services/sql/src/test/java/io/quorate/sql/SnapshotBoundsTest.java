package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.testkit.SoloCluster;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a replica gives a snapshot up, and when it does not. */
class SnapshotBoundsTest {
    @Nested
    class InH2 extends Cases {
        InH2() {
            super(SoloCluster.of(SqlService::new));
        }
    }

    @Nested
    class InPortable extends Cases {
        InPortable() {
            super(SoloCluster.of(SqlService::portable));
        }
    }

    abstract static class Cases {
        private static final long BUDGET = 4 << 20;

        private final SoloCluster<SqlService> cluster;
        private final Client client;
        private final TextConnection ann;

        Cases(SoloCluster<SqlService> cluster) {
            this.cluster = cluster;
            client = cluster.client("ann");
            ann = new TextConnection(client);
        }

        @BeforeEach
        void makeTables() {
            cluster.setMemoryBudget(BUDGET);
            ann.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)");
            ann.run("CREATE TABLE other (id INT PRIMARY KEY, n INT, v VARCHAR(1000000))");
            ann.run("INSERT INTO t VALUES (1, 10)");
            ann.run("INSERT INTO other VALUES (1, 1, 'a')");
        }

        @AfterEach
        void close() {
            cluster.close();
        }

        @Test
        void theRolledBackRowsThatSnapshotsKeepCount() throws SQLException {
            for (int i = 0; i < 8; i++) {
                ProtocolTransaction writer = writeAQuarterOfTheBudget();
                reader();
                writer.abandon();
            }
            assertThat(cluster.service().openSnapshots()).isEqualTo(3);

            writeAQuarterOfTheBudget();
            assertThat(cluster.service().openSnapshots()).isEqualTo(2);
        }

        @Test
        void theMoreTablesThereAreTheFewerSnapshotsAreKept() {
            for (int i = 0; i < 60; i++) {
                ann.run("CREATE TABLE t" + i + " (a INT PRIMARY KEY, b INT UNIQUE, c INT UNIQUE)");
            }

            for (int i = 0; i < 20; i++) {
                new ProtocolTransaction(client).order(new SqlRequest.OpenSnapshot(new UUID(0, i)));
            }

            assertThat(cluster.service().openSnapshots()).isEqualTo(4);
        }

        @Test
        void rowsThatManySnapshotsKeepCountOnce() throws SQLException {
            ProtocolTransaction writer = writeAQuarterOfTheBudget();
            for (int i = 0; i < 8; i++) {
                reader();
            }
            writer.abandon();

            assertThat(cluster.service().openSnapshots()).isEqualTo(8);
        }

        @Test
        void theEmptiedTablesThatSnapshotsKeepCount() throws SQLException {
            for (int i = 0; i < 8; i++) {
                largeInserts().forEach(ann::run);
                reader();
                ann.run("TRUNCATE TABLE other");
            }

            assertThat(cluster.service().openSnapshots()).isEqualTo(3);
        }

        @ParameterizedTest
        @ValueSource(
                strings = {
                    "ALTER TABLE other ADD COLUMN added INT",
                    "CREATE INDEX i ON other (n)",
                    "ALTER TABLE other ADD FOREIGN KEY (n) REFERENCES t (id)",
                    "ALTER TABLE other DROP COLUMN v",
                    "ALTER TABLE other RENAME TO another",
                    "TRUNCATE TABLE other",
                    "DROP TABLE other"
                })
        void aReaderOutlivesTheDefinitionOfATableThatItReadsNoMore(String definition) throws SQLException {
            TextConnection reader = reader();
            reader.run("SELECT * FROM other");
            ann.run("UPDATE t SET n = 11");

            ann.run(definition);

            assertThat(reader.attempt("SELECT n FROM t")).isEqualTo("10");
            assertThat(reader.attempt("SELECT * FROM missing")).startsWith("!42S02");
            assertThat(reader.commit()).isEqualTo("ok");
            assertThat(reader().run("SELECT n FROM t")).isEqualTo("11");
        }

        @Test
        void aRedefinedTableIsReadOnlyTogetherWithRowsOfItsOwnTime() throws SQLException {
            ann.run("CREATE VIEW shown AS SELECT n FROM other");
            TextConnection before = reader();
            ann.run("UPDATE t SET n = 11");
            TextConnection after = reader();
            ann.run("UPDATE other SET n = 2");

            ann.run("CREATE INDEX i ON other (n)");

            assertThat(before.attempt("SELECT n FROM shown")).startsWith("!72000");
            assertThat(after.attempt("SELECT n FROM shown")).isEqualTo("2");
        }

        @Test
        void aQueryThatADefinitionInterruptsIsStillAnswered() {
            ann.run("INSERT INTO t VALUES (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0), (8, 0), (9, 0), (10, 0)");
            UUID id = UUID.randomUUID();
            SqlReply.Opened at =
                    (SqlReply.Opened) new ProtocolTransaction(client).order(new SqlRequest.OpenSnapshot(id));
            StatementCall sql =
                    StatementCall.of("SELECT SUM(a.n + b.n + c.n + d.n + e.n) FROM t a, t b, t c, t d, t e");
            byte[] read =
                    new SqlRequest.ReadSnapshot(id, at.position(), at.token(), at.grant(), 0, false, sql).encode();

            CompletableFuture<byte[]> interrupted = client.submitTo(0, read);
            ann.run("DROP TABLE other");

            SqlReply reply = SqlReply.decode(interrupted.join());
            assertThat(((SqlReply.Answer) reply).outcome()).isInstanceOf(StatementOutcome.Rows.class);
            assertThat(interrupted.join()).isEqualTo(client.submitTo(0, read).join());
        }

        /** A read-only transaction that has read {@code t}. */
        private TextConnection reader() throws SQLException {
            TextConnection reader = new TextConnection(client);
            reader.connection.setReadOnly(true);
            reader.begin().run("SELECT n FROM t");
            return reader;
        }

        private ProtocolTransaction writeAQuarterOfTheBudget() {
            ProtocolTransaction writer = new ProtocolTransaction(client);
            assertThat(largeInserts().map(writer::run)).hasOnlyElementsOfType(StatementOutcome.Counts.class);
            return writer;
        }

        /** Their rows take a little over a quarter of the budget. */
        private static Stream<String> largeInserts() {
            return IntStream.range(2, 13)
                    .mapToObj(id -> "INSERT INTO other VALUES (" + id + ", 0, '" + "x".repeat(50_000) + "')");
        }
    }
}
