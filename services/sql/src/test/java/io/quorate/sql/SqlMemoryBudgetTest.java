package io.quorate.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.RefusedException;
import io.quorate.sql.engine.DatabaseMemory;
import io.quorate.testkit.SoloCluster;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a database does when the replicas' memory budget is used up. */
class SqlMemoryBudgetTest {
    private static final long BUDGET = 512 << 10;

    @Test
    void aRestoredDatabaseIsNotTakenForFullBeforeTheBudgetIsKnown() {
        DatabaseMemory memory = new DatabaseMemory();
        memory.addCommitted(1500L << 20);
        memory.guessBudget(4L << 30);

        memory.requireRoom(100 << 20);
        assertThatThrownBy(() -> memory.requireRoom(1L << 30)).hasMessageContaining("is full");
    }

    @Nested
    class InH2 extends Cases {
        InH2() {
            super(SoloCluster.of(SqlService::new));
        }

        @Test
        void theRowsAreAlwaysInTheHeap() {
            assertThatThrownBy(() -> administrator.setRowsInHeap(false)).isInstanceOf(RefusedException.class);
        }
    }

    @Nested
    class InPortable extends Cases {
        InPortable() {
            super(SoloCluster.of(SqlService::portable));
        }

        @Test
        void rowsThatNoReplicaKeepsInItsHeapDoNotCount() {
            int rows = fill(10_000);
            administrator.setRowsInHeap(false);
            cluster.restart();
            assertThat(insert(rows, 10_000)).isEqualTo("#1");
            administrator.setRowsInHeap(true);
            assertThat(insert(rows + 1, 10_000)).startsWith("!53100");
        }

        @Test
        void rowsOutsideTheHeapCountWhileAQueryHoldsThem() throws SQLException {
            administrator.setRowsInHeap(false);
            for (int id = 0; id < 300; id++) {
                assertThat(insert(id, 10_000)).isEqualTo("#1");
            }
            TextConnection bob = new TextConnection(cluster.client("bob"));

            assertThat(bob.attempt("SELECT v FROM t ORDER BY 1 OFFSET 300 ROWS"))
                    .startsWith("!53200");
            assertThat(bob.attempt("SELECT v || 'x' FROM t ORDER BY 1 OFFSET 300 ROWS"))
                    .startsWith("!53200");
            assertThat(bob.attempt("SELECT COUNT(DISTINCT v) FROM t")).startsWith("!53200");
            assertThat(bob.attempt("SELECT id FROM t ORDER BY -id LIMIT 1")).isEqualTo("299");
            assertThat(bob.attempt("SELECT COUNT(v) FROM t")).isEqualTo("300");
        }

        @Test
        void aRowOutsideTheHeapCanBeDeletedWhateverTheOthersHold() throws SQLException {
            cluster.setMemoryBudget(16 << 20);
            administrator.setRowsInHeap(false);
            TextConnection bob = new TextConnection(cluster.client("bob"));
            bob.run("CREATE TABLE wide (id INT PRIMARY KEY, c0 TEXT, c1 TEXT, c2 TEXT)");
            for (int id = 0; id < 6; id++) {
                bob.run("INSERT INTO wide (id, c" + id % 3 + ") VALUES (?, ?)", id, "a".repeat(540_000));
            }

            assertThat(bob.attempt("DELETE FROM wide WHERE id = 0")).isEqualTo("#1");
        }

        @Test
        void rowsOutsideTheHeapCountWhileATransactionThatDeletesThemIsOpen() throws SQLException {
            administrator.setRowsInHeap(false);
            for (int id = 0; id < 100; id++) {
                assertThat(insert(id, 10_000)).isEqualTo("#1");
            }
            TextConnection bob = new TextConnection(cluster.client("bob"));
            assertThat(bob.attempt("DELETE FROM t")).contains("!53100", "until it commits");

            bob.begin();
            assertThat(bob.run("DELETE FROM t WHERE id < 15")).isEqualTo("#15");
            assertThat(bob.attempt("DELETE FROM t WHERE id < 30")).contains("!53100");
            assertThat(bob.run("SELECT COUNT(*) FROM t")).isEqualTo("85");
        }
    }

    abstract static class Cases {
        final SoloCluster<SqlService> cluster;
        final SqlAdministrator administrator;
        private final TextConnection ann;

        Cases(SoloCluster<SqlService> cluster) {
            this.cluster = cluster;
            administrator = new SqlAdministrator(cluster::administer);
            ann = new TextConnection(cluster.client("ann"));
        }

        @BeforeEach
        void makeTable() {
            cluster.setMemoryBudget(BUDGET);
            ann.run("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(1000000))");
        }

        @AfterEach
        void close() {
            cluster.close();
        }

        @ParameterizedTest
        @ValueSource(ints = {0, 10_000})
        void aFullDatabaseRefusesAlikeAfterARestoreAndStillReadsUpdatesAndDeletes(int chars) {
            long empty = used();
            int rows = fill(chars);
            long used = used();
            assertThat(used).isBetween(BUDGET * 3 / 4, BUDGET * 7 / 8);

            cluster.restart();
            assertThat(used()).isEqualTo(used);
            assertThat(insert(rows, chars)).startsWith("!53100");

            assertThat(ann.run("UPDATE t SET v = ? WHERE id = 0", "y".repeat(chars)))
                    .isEqualTo("#1");
            assertThat(ann.run("SELECT COUNT(*) FROM t")).isEqualTo(Integer.toString(rows));
            assertThat(ann.run("DELETE FROM t")).isEqualTo("#" + rows);
            assertThat(used()).isEqualTo(empty);
            assertThat(fill(chars)).isEqualTo(rows);
        }

        @Test
        void aQuotaBelowTheBudgetStaysInForce() {
            administrator.setQuota(1000);
            assertThat(insert(0, 1000)).startsWith("!53100 The database is at its quota of 1000 bytes");
        }

        @Test
        void aFullTableIsNotCopiedButCanBeEmptiedAndDropped() {
            long empty = used();
            int rows = fill(10_000);
            assertThat(ann.attempt("ALTER TABLE t RENAME TO u")).contains("!53100", "no room for their copy");
            assertThat(ann.attempt("UPDATE t SET id = id + 1000")).contains("!53100", "until it commits");
            assertThat(ann.run("SELECT MAX(id) FROM t")).isEqualTo(Integer.toString(rows - 1));

            ann.run("TRUNCATE TABLE t");
            assertThat(used()).isEqualTo(empty);
            assertThat(fill(10_000)).isEqualTo(rows);
            cluster.setMemoryBudget(BUDGET / 4);
            assertThat(ann.run("DELETE FROM t WHERE id = 0")).isEqualTo("#1");
            ann.run("DROP TABLE t");
            assertThat(used()).isLessThan(empty);
        }

        @Test
        void aTableThatAViewNeedsIsNotDropped() {
            ann.run("CREATE VIEW v AS SELECT id FROM t");
            assertThat(ann.attempt("DROP TABLE t")).contains("would break the view V");
        }

        @Test
        void aRowMayTakeAQuarterOfTheBudget() {
            assertThat(insert(0, (int) BUDGET / 8)).contains("!53100", "A row may take a quarter");
        }

        @ParameterizedTest
        @ValueSource(
                strings = {"CREATE TABLE t%d (id INT)", "CREATE VIEW v%d AS SELECT id FROM t", "CREATE SEQUENCE s%d"})
        void definitionsCount(String definition) {
            untilFull(i -> ann.attempt(definition.formatted(i)));
            long used = used();
            cluster.restart();
            assertThat(used()).isEqualTo(used);
        }

        @Test
        void openTransactionsGiveWayLargestIdentityFirstAndStillCommit() throws SQLException {
            TextConnection small = new TextConnection(cluster.client("bob")).begin();
            small.run("INSERT INTO t VALUES (-1, '')");
            TextConnection[] large = new TextConnection[20];
            for (int i = 0; i < large.length; i++) {
                large[i] = new TextConnection(cluster.client("filler")).begin();
                large[i].run("INSERT INTO t VALUES (?, ?)", i, "x".repeat(30_000));
                assertThat(cluster.service().speculatedBytes()).isBetween(1L, BUDGET);
            }
            assertThat(small.commit()).isEqualTo("ok");
            assertThat(large[0].commit()).isEqualTo("ok");
            assertThat(ann.run("SELECT COUNT(*) FROM t")).isEqualTo("2");
        }

        @Test
        void reservationsStayWithinASixteenth() throws SQLException {
            ann.run("CREATE SEQUENCE s");
            long before = used();
            TextConnection filler = new TextConnection(cluster.client("filler")).begin();
            for (int i = 0; i < 200; i++) {
                filler.run("SELECT NEXT VALUE FOR s");
                filler.connection.rollback();
            }
            assertThat(used() - before).isBetween(1L, BUDGET / 16);
        }

        @Test
        void theCurrentTimeIsTheTrueDateOnceClocksThatRanAheadArePutRight() {
            int year = cluster.time().atOffset(ZoneOffset.UTC).getYear();
            cluster.jumpClocks(Duration.ofDays(400));
            insert(0, 0);
            cluster.jumpClocks(Duration.ofDays(-400));
            assertThat(ann.run("SELECT EXTRACT(YEAR FROM CURRENT_TIMESTAMP)")).isEqualTo(Integer.toString(year));
        }

        int fill(int chars) {
            return untilFull(i -> insert(i, chars));
        }

        String insert(int id, int chars) {
            return ann.attempt("INSERT INTO t VALUES (?, ?)", id, "x".repeat(chars));
        }

        private long used() {
            return cluster.service().memoryUsed();
        }

        /** Gives the number of statements that were not refused. */
        private static int untilFull(IntFunction<String> statement) {
            for (int i = 0; i < BUDGET / 200; i++) {
                String outcome = statement.apply(i);
                if (outcome.startsWith("!")) {
                    assertThat(outcome).contains("!53100 The database is full", "memory budget", "larger heaps");
                    return i;
                }
            }
            throw new AssertionError("The database took more than its budget.");
        }
    }
}
