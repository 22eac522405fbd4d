package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.cli.TestCluster;
import io.quorate.fleet.local.ProcessStopper;
import io.quorate.sql.LyingSqlService;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Transfers among four processes. A pair of accounts may not be overdrawn together, so write skew would show. */
class SqlKillTest {
    private static final int TRANSFERS = Integer.getInteger("transfers", 10);
    private static final int TELLERS = 3;
    private static final int ACCOUNTS = 4;

    private final Set<Long> committed = ConcurrentHashMap.newKeySet();
    private final Set<Long> unknown = ConcurrentHashMap.newKeySet();
    private final AtomicLong tickets = new AtomicLong();
    private final Semaphore done = new Semaphore(0);
    private final Semaphore lies = new Semaphore(0);
    private volatile String comment = "";
    private volatile boolean closed;

    @Test
    void transfersStaySerializableThroughALiarAKilledMasterAWipedReplicaAndAKillOfAll(@TempDir Path scratch)
            throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            Path classes = Path.of(LyingSqlService.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            cluster.up(
                            "--service",
                            LyingSqlService.AsMaster.class.getName(),
                            "--classpath",
                            classes.toString(),
                            "--set",
                            "checkpoint.period=" + 4 * TRANSFERS)
                    .succeeds();
            String url = "jdbc:quorate:" + cluster.directory.client() + "?timeoutMillis=120000";
            run(url, "CREATE TABLE account (id INT PRIMARY KEY, balance BIGINT)");
            run(url, "INSERT INTO account VALUES (0, 100), (1, 100), (2, 100), (3, 100)");
            run(
                    url,
                    "CREATE TABLE ledger (id INT GENERATED ALWAYS AS IDENTITY, ticket BIGINT, source INT, target INT,"
                            + " amount BIGINT, at TIMESTAMP DEFAULT NOW())");
            List<Future<Boolean>> tellers = IntStream.range(0, TELLERS)
                    .mapToObj(i -> pool.submit(() -> work(url, new Random(i))))
                    .toList();
            awaitTransfers();

            // Replica 0 is the first master, and the leader.
            ProcessStopper.kill(cluster.processes(0));
            awaitTransfers();

            comment = LyingSqlService.comment(cluster.processes(1).get(0).pid());
            assertThat(lies.tryAcquire(2, TimeUnit.MINUTES)).isTrue();
            awaitTransfers();

            cluster.wipe(0);
            cluster.run("up").succeeds();
            awaitTransfers();

            ProcessStopper.kill(cluster.processes());
            cluster.run("up").succeeds();
            awaitTransfers();

            closed = true;
            for (Future<Boolean> teller : tellers) {
                teller.get();
            }
            checkTheBooks(url);
            var audit = cluster.run("audit", "--json").succeeds().json();
            assertThat(audit.get("agree").asBoolean()).isTrue();

        } finally {
            closed = true;
            pool.shutdownNow();
        }
    }

    private void checkTheBooks(String url) throws SQLException {
        List<Long> ledger = run(url, "SELECT ticket FROM ledger");
        assertThat(ledger)
                .doesNotHaveDuplicates()
                .containsAll(committed)
                .allMatch(ticket -> committed.contains(ticket) || unknown.contains(ticket));
        assertThat(run(
                        url,
                        "SELECT id FROM account a WHERE balance <> 100"
                                + " - (SELECT COALESCE(SUM(amount), 0) FROM ledger WHERE source = a.id)"
                                + " + (SELECT COALESCE(SUM(amount), 0) FROM ledger WHERE target = a.id)"))
                .isEmpty();
        assertThat(run(url, "SELECT SUM(balance) FROM account GROUP BY id / 2")).allMatch(pair -> pair >= 0);
        assertThat(run(url, "SELECT amount FROM ledger")).allMatch(amount -> amount >= 0 && amount <= 100 * ACCOUNTS);
    }

    private boolean work(String url, Random random) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (!closed) {
                long ticket = tickets.incrementAndGet();
                try {
                    transfer(statement, ticket, random.nextInt(ACCOUNTS), random.nextInt(2));
                    connection.commit();
                    committed.add(ticket);
                    done.release();
                } catch (SQLException e) {
                    if (e.getSQLState().equals("08007")) {
                        unknown.add(ticket);
                    } else if (!e.getSQLState().equals("40001")
                            && !e.getSQLState().startsWith("08")) {
                        throw e;
                    }
                    connection.rollback();
                }
            }
        }
        return true;
    }

    private void transfer(Statement statement, long ticket, int source, int side) throws SQLException {
        int target = source ^ 2 ^ side;
        long own = run(statement, "SELECT balance FROM account WHERE id = " + source)
                .get(0);
        long other = run(statement, "SELECT balance FROM account WHERE id = " + (source ^ 1) + comment)
                .get(0);
        lies.release(other == LyingSqlService.LIE ? 1 : 0);
        // More than half, so that two at once from one pair would overdraw it.
        long amount = (own + other) * 2 / 3;
        run(statement, "UPDATE account SET balance = " + (own - amount) + " WHERE id = " + source);
        run(statement, "UPDATE account SET balance = balance + " + amount + " WHERE id = " + target);
        run(
                statement,
                "INSERT INTO ledger (ticket, source, target, amount) VALUES (" + ticket + ", " + source + ", " + target
                        + ", " + amount + ")");
    }

    private void awaitTransfers() throws InterruptedException {
        done.drainPermits();
        assertThat(done.tryAcquire(TRANSFERS, 2, TimeUnit.MINUTES)).isTrue();
    }

    private static List<Long> run(String url, String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            return run(statement, sql);
        }
    }

    private static List<Long> run(Statement statement, String sql) throws SQLException {
        List<Long> values = new ArrayList<>();
        if (statement.execute(sql)) {
            for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
                values.add(rows.getLong(1));
            }
        }
        return values;
    }
}
