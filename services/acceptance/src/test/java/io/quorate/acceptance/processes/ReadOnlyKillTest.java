package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.cli.TestCluster;
import io.quorate.fleet.local.ProcessStopper;
import io.quorate.sql.LyingSqlService;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Transactions that only read, among four processes, while tellers move money. Four replicas tolerate one fault, so the
 * liar and the killed leader take turns. {@code -Dreads} sets how many transactions there are of each kind.
 */
@Tag("acceptance")
class ReadOnlyKillTest {
    private static final int READS = Integer.getInteger("reads", 300);
    private static final int READERS = 8;
    private static final int TELLERS = 2;
    private static final int ACCOUNTS = 4;
    private static final int OPENING = 100;
    private static final int PHASES = 3;

    private final AtomicLong transfers = new AtomicLong();
    private final Queue<String> faults = new ConcurrentLinkedQueue<>();
    private final AtomicInteger reads = new AtomicInteger();
    private final AtomicInteger conflicts = new AtomicInteger();
    private final AtomicInteger tornBeforeConflict = new AtomicInteger();
    private final ExecutorService pool = Executors.newCachedThreadPool();
    private volatile String comment = "";
    private volatile boolean closed;

    @AfterEach
    void stop() {
        closed = true;
        pool.shutdownNow();
    }

    @ParameterizedTest
    @ValueSource(classes = {LyingSqlService.OnSnapshots.class, LyingSqlService.OnPortableSnapshots.class})
    void aReadOnlyTransactionNeverFailsAndSeesOneTrueState(Class<?> service, @TempDir Path scratch) throws Exception {
        run(service, scratch, true);
        assertThat(faults).isEmpty();
        assertThat(scratch.resolve("cluster/replica-1/replica.log")).content().contains(LyingSqlService.CONFESSION);
    }

    /** It runs on a master, since it may yet write, and so it may lose a conflict. */
    @ParameterizedTest
    @ValueSource(classes = {LyingSqlService.OnSnapshots.class, LyingSqlService.OnPortableSnapshots.class})
    void oneThatIsNotDeclaredReadOnlyCommitsOnlyIfItSawOneTrueState(Class<?> service, @TempDir Path scratch)
            throws Exception {
        run(service, scratch, false);
        assertThat(faults).isEmpty();
    }

    private void run(Class<?> service, Path scratch, boolean declared) throws Exception {
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            Path classes = Path.of(
                    service.getProtectionDomain().getCodeSource().getLocation().toURI());
            cluster.up("--service", service.getName(), "--classpath", classes.toString())
                    .succeeds();
            String url = "jdbc:quorate:" + cluster.directory.client() + "?timeoutMillis=120000";
            try (Connection connection = DriverManager.getConnection(url);
                    Statement statement = connection.createStatement()) {
                statement.execute("CREATE TABLE account (id INT PRIMARY KEY, balance BIGINT, moves BIGINT)");
                for (int id = 0; id < ACCOUNTS; id++) {
                    statement.execute("INSERT INTO account VALUES (" + id + ", " + OPENING + ", 0)");
                }
            }
            long startNanos = System.nanoTime();
            String lying = LyingSqlService.comment(cluster.processes(1).get(0).pid());
            comment = lying;
            List<Future<Boolean>> workers = new ArrayList<>();
            IntStream.range(0, TELLERS).forEach(i -> workers.add(pool.submit(() -> transfer(url, new Random(i)))));
            IntStream.range(0, READERS).forEach(i -> workers.add(pool.submit(() -> read(url, declared))));
            awaitPhase(workers);

            // Replica 0 is the leader, and the first master.
            comment = "";
            ProcessStopper.kill(cluster.processes(0));
            awaitPhase(workers);

            cluster.run("up").succeeds();
            comment = lying;
            awaitPhase(workers);

            closed = true;
            for (Future<Boolean> worker : workers) {
                worker.get();
            }
            System.out.printf(
                    Locale.ROOT,
                    "%s, setReadOnly(%s): %d reads beside %d transfers in %d s; %d conflicts, %d of them after a torn sum%n",
                    service.getSimpleName(),
                    declared,
                    reads.get(),
                    transfers.get(),
                    TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos),
                    conflicts.get(),
                    tornBeforeConflict.get());
            try (Connection connection = DriverManager.getConnection(url);
                    Statement statement = connection.createStatement()) {
                connection.setAutoCommit(false);
                connection.setReadOnly(true);
                assertThat(faultIn(statement)).as("once the tellers have gone").isEmpty();
                connection.commit();
            }
        }
    }

    /** Waits for a share of the reads, and for some transfers beside them. */
    private void awaitPhase(List<Future<Boolean>> workers) throws InterruptedException, ExecutionException {
        int wantedReads = reads.get() + READS / PHASES + 1;
        long wantedTransfers = transfers.get() + 10;
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(10);
        while (reads.get() < wantedReads || transfers.get() < wantedTransfers) {
            for (Future<Boolean> worker : workers) {
                assertThat(worker.isDone() && worker.get())
                        .as("a worker has ended")
                        .isFalse();
            }
            assertThat(faults).isEmpty();
            assertThat(System.nanoTime() - deadline)
                    .as("reads and transfers go on")
                    .isNegative();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
    }

    private boolean read(String url, boolean declared) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            connection.setReadOnly(declared);
            while (!closed) {
                String fault = "";
                try {
                    fault = faultIn(statement);
                    connection.commit();
                    if (!fault.isEmpty()) {
                        faults.add(fault);
                    }
                } catch (SQLException e) {
                    if (declared || !e.getSQLState().equals("40001")) {
                        throw e;
                    }
                    conflicts.incrementAndGet();
                    tornBeforeConflict.addAndGet(fault.isEmpty() ? 0 : 1);
                    connection.rollback();
                }
                reads.incrementAndGet();
            }
        }
        return true;
    }

    /** Reads each account in a statement of its own, and says what is impossible about them, if anything. */
    private String faultIn(Statement statement) throws SQLException {
        long completed = transfers.get();
        long money = 0;
        long moves = 0;
        for (int id = 0; id < ACCOUNTS; id++) {
            ResultSet row = statement.executeQuery("SELECT balance, moves FROM account WHERE id = " + id + comment);
            assertThat(row.next()).isTrue();
            money += row.getLong(1);
            moves += row.getLong(2);
        }
        // A transfer counts as a move of both its accounts.
        boolean possible = money == ACCOUNTS * OPENING && moves % 2 == 0 && moves >= 2 * completed;
        return possible ? "" : money + " in all and " + moves + " moves, after " + completed + " transfers";
    }

    private boolean transfer(String url, Random random) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                PreparedStatement move = connection.prepareStatement(
                        "UPDATE account SET balance = balance + ?, moves = moves + 1 WHERE id = ?")) {
            connection.setAutoCommit(false);
            while (!closed) {
                int amount = 1 + random.nextInt(OPENING);
                int lower = random.nextInt(ACCOUNTS - 1);
                try {
                    move(move, lower, amount);
                    move(move, random.nextInt(lower + 1, ACCOUNTS), -amount);
                    connection.commit();
                    transfers.incrementAndGet();
                } catch (SQLException e) {
                    if (!e.getSQLState().equals("40001") && !e.getSQLState().startsWith("08")) {
                        throw e;
                    }
                    connection.rollback();
                }
            }
        }
        return true;
    }

    private static void move(PreparedStatement move, int account, int amount) throws SQLException {
        move.setInt(1, amount);
        move.setInt(2, account);
        move.executeUpdate();
    }
}
