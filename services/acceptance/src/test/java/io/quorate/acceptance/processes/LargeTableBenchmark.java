package io.quorate.acceptance.processes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.quorate.cli.TestCluster;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Prints what queries and definitions on one large table cost four replica processes and a plain engine, and how long they hold up
 * a writer. It is no part of the suite, and docs/reference/performance.md tells how to run it.
 */
class LargeTableBenchmark {
    private static final int ROWS = Integer.getInteger("rows", 500_000);
    private static final int BATCH = 5000;
    private static final int ROUNDS = Integer.getInteger("rounds", 5);

    private static final String ONE_COMPILER = "-XX:TieredStopAtLevel=1";

    private static final List<String> QUERIES = List.of(
            "SELECT COUNT(*) FROM entry WHERE UPPER(note) = 'X'",
            "SELECT account, SUM(amount), COUNT(*) FROM entry GROUP BY account ORDER BY 2 DESC LIMIT 10",
            "SELECT id, note FROM entry ORDER BY amount, note",
            "SELECT COUNT(*) FROM entry a WHERE NOT EXISTS (SELECT 1 FROM entry b WHERE b.account = a.id) AND id < 20000",
            "SELECT MAX(total) FROM (SELECT SUM(amount) OVER (PARTITION BY account ORDER BY id) total FROM entry) report",
            "SELECT COUNT(*) FROM entry a WHERE id < 60 AND amount > (SELECT AVG(amount) FROM entry b WHERE b.account > a.account)");

    /** One database, with the processes that work for each of its copies. */
    private record Subject(String name, Connection connection, List<Supplier<List<ProcessHandle>>> copies) {}

    @ParameterizedTest
    @ValueSource(strings = {"default", "h2", "hsqldb", "postgresql"})
    void measure(String engine, @TempDir Path scratch) throws Exception {
        assumeTrue(engine.equals(System.getProperty("engine", engine)));
        assertThat(ManagementFactory.getRuntimeMXBean().getInputArguments())
                .as("The plain engine runs in this JVM, so pass -Dtest.jit= to give it the optimising compiler too")
                .doesNotContain(ONE_COMPILER);
        List<PostgresServer> servers = new ArrayList<>();
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            while (engine.equals("postgresql") && servers.size() < 4) {
                servers.add(PostgresServer.start(Path.of(System.getProperty("java.io.tmpdir"))));
            }
            try (Connection plain = servers.isEmpty()
                    ? DriverManager.getConnection(
                            engine.equals("hsqldb") ? "jdbc:hsqldb:mem:plain;shutdown=true" : "jdbc:h2:mem:")
                    : servers.get(0).connect()) {
                measureCosts(new Subject(
                        "plain " + engine,
                        plain,
                        List.of(() -> servers.isEmpty()
                                ? List.of(ProcessHandle.current())
                                : servers.get(0).processes())));
                execute(plain, "DROP TABLE entry");
            }
            start(cluster, engine, servers);
            List<Supplier<List<ProcessHandle>>> copies = new ArrayList<>();
            for (ProcessHandle replica : cluster.processes()) {
                List<PostgresServer> server =
                        servers.stream().skip(copies.size()).limit(1).toList();
                copies.add(() -> Stream.concat(
                                Stream.of(replica), server.stream().flatMap(each -> each.processes().stream()))
                        .toList());
            }
            try (Connection connection = connect(cluster);
                    Connection writer = connect(cluster)) {
                measureCosts(new Subject("replicas on " + engine, connection, copies));
                measureWaits(connection, writer);
            }
            measureRestart(cluster);
        } finally {
            for (PostgresServer server : servers) {
                server.close();
            }
        }
    }

    private static void start(TestCluster cluster, String engine, List<PostgresServer> servers) throws Exception {
        cluster.run(cluster.sqlInit(engine.equals("default") ? "h2" : "portable"))
                .succeeds();
        for (int id = 0; id < 4; id++) {
            if (engine.equals("hsqldb")) {
                cluster.configure(id, "sql.url=jdbc:hsqldb:mem:replica");
            } else if (!servers.isEmpty()) {
                cluster.configure(id, servers.get(id));
            }
        }
        up(cluster);
    }

    /** Through the script, so that the replicas get the collector and the heap that users get. */
    private static void up(TestCluster cluster) throws Exception {
        ProcessBuilder script = new ProcessBuilder(
                        "../../scripts/quorate",
                        "--cluster",
                        cluster.directory.path().toString(),
                        "--timeout",
                        "5m",
                        "up")
                .redirectErrorStream(true);
        // The build sets this for the short-lived replicas of tests.
        script.environment().remove("JAVA_OPTS");
        Process up = script.start();
        String output = new String(up.getInputStream().readAllBytes(), UTF_8);
        assertThat(up.waitFor()).as(output).isZero();
        assertThat(cluster.processes())
                .hasSize(4)
                .allSatisfy(replica -> assertThat(replica.info().commandLine().orElseThrow())
                        .doesNotContain(ONE_COMPILER, "UseSerialGC"));
    }

    private static void measureCosts(Subject subject) throws Exception {
        fill(subject.connection());
        cost(subject, "WHERE UPPER", round -> QUERIES.get(0).replace("'X'", "'X" + round + "'"), "");
        cost(subject, "CREATE INDEX", round -> "CREATE INDEX by_account ON entry (account)", "DROP INDEX by_account");
        cost(subject, "ADD COLUMN", round -> "ALTER TABLE entry ADD COLUMN extra" + round + " INT", "");
    }

    private static void fill(Connection connection) throws SQLException {
        execute(
                connection,
                "CREATE TABLE entry (id INT PRIMARY KEY, account INT, amount DECIMAL(9, 2), note VARCHAR(40))");
        Random random = new Random(1);
        connection.setAutoCommit(false);
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO entry VALUES (?, ?, ?, ?)")) {
            for (int id = 1; id <= ROWS; id++) {
                insert.setInt(1, id);
                insert.setInt(2, random.nextInt(20_000));
                insert.setBigDecimal(3, BigDecimal.valueOf(random.nextInt(1_000_000), 2));
                insert.setString(4, "Payment number " + random.nextInt());
                insert.addBatch();
                if (id % BATCH == 0 || id == ROWS) {
                    insert.executeBatch();
                    connection.commit();
                }
            }
        }
        connection.setAutoCommit(true);
    }

    /** Prints the median of the processor time that the costliest copy takes, until it is idle again. */
    private static void cost(Subject subject, String name, IntFunction<String> statement, String undo)
            throws Exception {
        long[] millis = new long[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            long[] before = millisWhenIdle(subject);
            execute(subject.connection(), statement.apply(round));
            long[] after = millisWhenIdle(subject);
            millis[round] = IntStream.range(0, after.length)
                    .mapToLong(i -> after[i] - before[i])
                    .max()
                    .orElseThrow();
            if (!undo.isEmpty()) {
                execute(subject.connection(), undo);
            }
        }
        System.out.printf(
                "%s, %s: %d ms of processor time, of %s%n",
                subject.name(), name, LongStream.of(millis).sorted().toArray()[ROUNDS / 2], Arrays.toString(millis));
    }

    private static long[] millisWhenIdle(Subject subject) throws InterruptedException {
        long[] last = millis(subject);
        for (int tries = 0; tries < 600; tries++) {
            Thread.sleep(300);
            long[] now = millis(subject);
            if (LongStream.of(now).sum() - LongStream.of(last).sum() <= 10L * now.length) {
                return now;
            }
            last = now;
        }
        throw new AssertionError(subject.name() + " never became idle");
    }

    private static long[] millis(Subject subject) {
        return subject.copies().stream()
                .mapToLong(copy -> copy.get().stream()
                        .mapToLong(LargeTableBenchmark::millis)
                        .sum())
                .toArray();
    }

    /** Linux counts the children that have ended too, such as PostgreSQL's parallel workers. Its ticks are of 10 ms. */
    private static long millis(ProcessHandle process) {
        try {
            String status = Files.readString(Path.of("/proc", "" + process.pid(), "stat"));
            return 10
                    * Stream.of(status.substring(status.lastIndexOf(')') + 2).split(" ", -1))
                            .skip(11)
                            .limit(4)
                            .mapToLong(Long::parseLong)
                            .sum();
        } catch (IOException ended) {
            return 0;
        }
    }

    private static void measureWaits(Connection reader, Connection writer) throws SQLException {
        for (int i = 0; i < 200; i++) {
            write(writer, i);
        }
        for (String query : QUERIES) {
            long began = System.nanoTime();
            CompletableFuture<String> outcome = CompletableFuture.supplyAsync(() -> read(reader, query));
            long longest = 0;
            int writes = 0;
            while (!outcome.isDone()) {
                long sent = System.nanoTime();
                write(writer, ++writes);
                longest = Math.max(longest, millisSince(sent));
            }
            System.out.printf(
                    "The longest of %d writes took %d ms, while %s came in %d ms of %s%n",
                    writes, longest, outcome.join(), millisSince(began), query);
        }
    }

    private static String read(Connection connection, String query) {
        try (Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(20);
            int count = 0;
            for (ResultSet rows = statement.executeQuery(query); rows.next(); ) {
                count++;
            }
            return count + " rows";
        } catch (SQLException e) {
            return "SQLState " + e.getSQLState();
        }
    }

    private static void measureRestart(TestCluster cluster) throws Exception {
        long stopping = System.nanoTime();
        cluster.run("down").succeeds();
        long starting = System.nanoTime();
        up(cluster);
        try (Connection connection = connect(cluster)) {
            write(connection, 1);
            System.out.printf(
                    "Stopping took %d ms, and the first write was done %d ms after the start%n",
                    TimeUnit.NANOSECONDS.toMillis(starting - stopping), millisSince(starting));
            assertThat(read(connection, "SELECT id FROM entry WHERE id = " + ROWS))
                    .isEqualTo("1 rows");
        }
    }

    private static void write(Connection connection, int id) throws SQLException {
        execute(connection, "UPDATE entry SET amount = amount + 1 WHERE id = " + id);
    }

    private static long millisSince(long nanos) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
    }

    private static Connection connect(TestCluster cluster) throws SQLException {
        return DriverManager.getConnection("jdbc:quorate:" + cluster.directory.client() + "?timeoutMillis=300000");
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
