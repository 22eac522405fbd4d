package io.quorate.sql.backends;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Client;
import io.quorate.jdbc.QuorateDataSource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements that stopped every replica of release 1.0.0, held up its writers, or were refused for their size. */
@Tag("acceptance")
class HeavyStatementsTest extends BackendFixture {
    private static final long BUDGET = 96 << 20;

    @ParameterizedTest
    @EnumSource
    void namesAndValuesThatLookLikeTheServicesOwnAreOrdinary(Backend backend) throws Exception {
        start(backend);
        List<String> tables = List.of("texts", "text_of", "bytes", "\"a $TEXT\"", "\"a $BYTES\"");
        assertThat(outcome("CREATE TABLE \"$tables 2\" (id INT)")).startsWith("!0AQ00");
        for (String table : tables) {
            run(
                    "CREATE TABLE " + table + " (id INT PRIMARY KEY, textual VARCHAR(20) DEFAULT '$TEXT $BYTES')",
                    "CREATE INDEX ON " + table + " (textual)",
                    "INSERT INTO " + table + " (id) VALUES (1)");
        }
        copy.cluster.restart();
        for (String table : tables) {
            assertThat(outcome("SELECT * FROM " + table)).isEqualTo("1,$TEXT $BYTES");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aResultOfManyLongValuesIsRefusedAndNeverOrdered(Backend backend) throws Exception {
        start(
                backend,
                "CREATE TABLE n (i INT PRIMARY KEY)",
                "CREATE TABLE scroll (id INT PRIMARY KEY, body VARCHAR(8000))");
        copy.cluster.setMemoryBudget(BUDGET);
        count("n", 1000);
        for (int part = 0; part < 10; part++) {
            assertThat(outcome(
                            "INSERT INTO scroll SELECT i, CAST(? AS VARCHAR(8000)) FROM n WHERE i / 100 = ?",
                            "水".repeat(8000),
                            part))
                    .isEqualTo("#100");
        }
        assertRefusedAndNeverOrdered("SELECT x.body || 'z' FROM scroll x, scroll y");
        if (backend == Backend.H2_DIALECT) {
            assertRefusedAndNeverOrdered("SELECT CAST(x.body AS VARBINARY) FROM scroll x, scroll y");
        }
        assertThat(outcome("DELETE FROM scroll WHERE id = 1")).isEqualTo("#1");
    }

    @ParameterizedTest
    @EnumSource
    void millionsOfGroupsAreRefusedAndNeverOrdered(Backend backend) throws Exception {
        start(backend, "CREATE TABLE n (i INT PRIMARY KEY)");
        copy.cluster.setMemoryBudget(BUDGET);
        count("n", 2000);
        assertRefusedAndNeverOrdered("SELECT x.i, y.i, COUNT(*) FROM n x, n y GROUP BY x.i, y.i");
        assertThat(outcome("DELETE FROM n WHERE i = 1")).isEqualTo("#1");
        assertThat(outcome("SELECT MOD(i, 2), COUNT(*) FROM n GROUP BY MOD(i, 2) ORDER BY 1"))
                .isEqualTo("0,1000|1,999");
    }

    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "H2_DIALECT")
    void aRowOfManyCopiesOfOneLongValueIsRefused(Backend backend) throws Exception {
        start(backend, "CREATE TABLE scroll (body TEXT)");
        copy.cluster.setMemoryBudget(BUDGET);
        assertThat(outcome("INSERT INTO scroll VALUES (?)", "a".repeat(200_000)))
                .isEqualTo("#1");

        assertThat(outcome("SELECT body" + ", body".repeat(300) + " FROM scroll"))
                .startsWith("!53200");
        assertThat(outcome("SELECT body, body FROM scroll")).hasSize(400_001);
    }

    /** Comparing every pair of rows would take more steps than a statement has. */
    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "H2_DIALECT")
    void anAntiJoinNeedsNoIndex(Backend backend) throws Exception {
        start(backend, "CREATE TABLE member (id INT PRIMARY KEY)", "CREATE TABLE vote (member INT)");
        count("member", 8000);
        count("vote", 7990);
        for (String absent : List.of(
                "WHERE NOT EXISTS (SELECT 1 FROM vote v WHERE v.member = m.id)",
                "LEFT JOIN vote v ON v.member = m.id WHERE v.member IS NULL",
                "WHERE m.id NOT IN (SELECT member FROM vote)")) {
            assertThat(outcome("SELECT COUNT(*), MIN(m.id) FROM member m " + absent))
                    .as(absent)
                    .isEqualTo("10,7990");
        }
    }

    /** A lock of the server's own keeps the query there for as long as the test likes. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aQueryInPostgresqlHoldsUpNoWriterAndIsStoppedThere(boolean byTimeout) throws Exception {
        start(
                Backend.PORTABLE_ON_POSTGRESQL,
                "CREATE TABLE n (i INT PRIMARY KEY)",
                "CREATE TABLE other (i INT PRIMARY KEY)");
        count("n", 1000);
        ExecutorService background = Executors.newSingleThreadExecutor();
        try (Connection reader = new QuorateDataSource(copy.cluster.client("bob")).getConnection();
                Statement statement = reader.createStatement();
                Connection locker = postgres.connect()) {
            locker.setAutoCommit(false);
            locker.createStatement().execute("LOCK TABLE \"QUORATE\".\"N\"");
            statement.setQueryTimeout(byTimeout ? 1 : 0);
            Future<Boolean> query = background.submit(() -> statement.execute("SELECT SUM(x.i + y.i) FROM n x, n y"));
            if (!byTimeout) {
                awaitWaiters(locker, 1);
                run("INSERT INTO other VALUES (1)");
                assertThat(query).isNotDone();
                statement.cancel();
            }
            assertThatThrownBy(query::get)
                    .cause()
                    .isInstanceOfSatisfying(
                            SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("57014"));
            awaitWaiters(locker, 0);
            locker.rollback();
            assertThat(outcome("SELECT SUM(x.i + y.i) FROM n x, n y")).isEqualTo("999000000");
        } finally {
            background.shutdownNow();
        }
    }

    /** A server that has no room for more locks fails an ordered write, and would do so on every replica. */
    @Test
    void anIdleSnapshotInPostgresqlHoldsNoLockOnWhatItHasRead() throws Exception {
        start(Backend.PORTABLE_ON_POSTGRESQL, "CREATE TABLE n (i INT PRIMARY KEY)", "INSERT INTO n VALUES (1)");
        copy.connection.setReadOnly(true);
        copy.connection.setAutoCommit(false);
        assertThat(outcome("SELECT i FROM n")).isEqualTo("1");

        try (Connection server = postgres.connect();
                Statement statement = server.createStatement();
                Connection writer = new QuorateDataSource(copy.cluster.client("bob")).getConnection()) {
            assertThat(statement
                            .executeQuery("SELECT 1 FROM pg_locks WHERE relation = '\"QUORATE\".\"N\"'::regclass")
                            .next())
                    .isFalse();
            writer.createStatement().execute("UPDATE n SET i = 2");
        }
        assertThat(outcome("SELECT i + 0 FROM n")).isEqualTo("1");
    }

    private static void awaitWaiters(Connection server, int count) throws SQLException {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        try (Statement statement = server.createStatement()) {
            while (!statement
                    .executeQuery("SELECT 1 FROM pg_locks WHERE NOT granted HAVING COUNT(*) = " + count)
                    .next()) {
                assertThat(System.nanoTime() - deadline)
                        .as("%d queries wait", count)
                        .isNegative();
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
            }
        }
    }

    /** With auto-commit, and in a read-only transaction. */
    private void assertRefusedAndNeverOrdered(String query) throws SQLException {
        List<String> ordered = new CopyOnWriteArrayList<>();
        try (Connection connection =
                        new QuorateDataSource(recording(copy.cluster.client("bob"), ordered)).getConnection();
                Statement statement = connection.createStatement()) {
            for (boolean autoCommit : new boolean[] {true, false}) {
                connection.setAutoCommit(autoCommit);
                connection.setReadOnly(!autoCommit);
                assertThatThrownBy(() -> statement.executeQuery(query))
                        .isInstanceOfSatisfying(
                                SQLException.class,
                                e -> assertThat(e.getSQLState())
                                        .as(e.getMessage())
                                        .isIn("53200", "54001"));
            }
            connection.commit();
        }
        assertThat(ordered).isNotEmpty().noneMatch(command -> command.contains(query));
    }

    private static Client recording(Client real, List<String> ordered) {
        return (Client) Proxy.newProxyInstance(
                Client.class.getClassLoader(), new Class<?>[] {Client.class}, (self, method, given) -> {
                    if (method.getName().equals("submit") || method.getName().equals("invoke")) {
                        ordered.add(new String((byte[]) given[0], UTF_8));
                    }
                    try {
                        Object result = method.invoke(real, given);
                        return result instanceof Client timed ? recording(timed, ordered) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "H2_DIALECT")
    void longValuesInOtherRowsKeepNoRowFromBeingReadOrDeleted(Backend backend) throws Exception {
        start(backend, "CREATE TABLE scroll (id INT PRIMARY KEY, c0 TEXT, c1 TEXT, c2 TEXT, c3 TEXT, c4 TEXT)");
        copy.cluster.setMemoryBudget(16 << 20);
        run("INSERT INTO scroll (id) VALUES (9)");
        for (int i = 0; i < 5; i++) {
            assertThat(outcome("INSERT INTO scroll (id, c" + i + ") VALUES (?, ?)", i, "a".repeat(270_000)))
                    .isEqualTo("#1");
        }

        assertThat(outcome("SELECT * FROM scroll WHERE id = 9")).startsWith("9,");
        assertThat(outcome("UPDATE scroll SET c0 = 'b' WHERE id = 9")).isEqualTo("#1");
        assertThat(outcome("DELETE FROM scroll")).isEqualTo("#6");
    }
}
