package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.cli.TestCluster;
import io.quorate.sql.differential.HostileStatements;
import io.quorate.sql.differential.PlainComparison;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Generated statements, ordinary and hostile in turn, on four replica processes with small heaps, for each dialect at once.
 * It is no part of the suite, and docs/internals/sql-service.md tells how to run it.
 */
class SqlSoak {
    private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("soak.minutes", 60));
    private static final int HOSTILE_STATEMENTS = 200;
    private static final int LARGE_TABLE_ROWS = 2000;

    /** Four replicas on one machine can take minutes to reach the limit on steps, so queries are stopped sooner. */
    private static final int QUERY_SECONDS = 10;

    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /** What a replica logs when it ran out of memory, met an engine's failure or parted from the others. */
    private static final Pattern TROUBLE =
            Pattern.compile("OutOfMemory|ERROR|could not run a statement|failed with|outvoted|The service threw");

    /** It ends by itself, long after the build would time a test out. */
    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void noReplicaStopsAndNoAnswerDiffersSilently(@TempDir Path scratch) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (PostgresServer postgres = PostgresServer.start(Path.of(System.getProperty("java.io.tmpdir")))) {
            List<Callable<List<String>>> soaks = Stream.of(
                            System.getProperty("soak.dialects", "h2,portable").split(",", -1))
                    .<Callable<List<String>>>map(dialect -> () -> soak(dialect, scratch, postgres))
                    .toList();
            List<String> findings = new ArrayList<>();
            for (Future<List<String>> soak : threads.invokeAll(soaks)) {
                findings.addAll(soak.get());
            }
            assertThat(findings).isEmpty();
        } finally {
            threads.shutdownNow();
        }
    }

    private static List<String> soak(String dialect, Path scratch, PostgresServer postgres) throws Exception {
        try (TestCluster cluster =
                new TestCluster(Files.createDirectory(scratch.resolve(dialect)).resolve("cluster"))) {
            start(cluster, dialect, postgres);
            List<ProcessHandle> replicas = cluster.processes();
            PlainComparison comparison = new PlainComparison();
            Map<String, Integer> hostileOutcomes = new TreeMap<>();
            List<String> findings = new ArrayList<>();
            long end = System.nanoTime() + LENGTH.toNanos();
            try (Connection connection = DriverManager.getConnection(
                    "jdbc:quorate:" + cluster.directory.client() + "?timeoutMillis=" + PATIENCE.toMillis())) {
                replicas.forEach(replica -> closeOnExit(replica, connection));
                for (long seed = Long.getLong("soak.from", 0); System.nanoTime() - end < 0; seed++) {
                    int known = findings.size();
                    comparison.run(seed, connection, postgres);
                    findings.addAll(comparison.differences);
                    comparison.differences.clear();
                    runHostile(seed, connection, hostileOutcomes, findings);
                    System.out.println(dialect + " after seed " + seed + ": " + comparison.verdicts + "; hostile: "
                            + hostileOutcomes);
                    findings.subList(known, findings.size())
                            .forEach(finding -> System.out.println(dialect + ": " + finding));
                    try {
                        assertWell(cluster, replicas);
                    } catch (AssertionError e) {
                        // The other dialect goes on, so the test itself fails only at the end.
                        System.out.println(dialect + " has failed: " + e.getMessage());
                        throw e;
                    }
                }
            }
            return findings;
        }
    }

    /** Without a quorum, each statement that is left of a seed would wait for its whole timeout before the failure showed. */
    private static void closeOnExit(ProcessHandle replica, Connection connection) {
        var unused = replica.onExit().thenRun(() -> {
            try {
                connection.abort(Runnable::run);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    private static void start(TestCluster cluster, String dialect, PostgresServer postgres) throws Exception {
        cluster.environment.put("JAVA_OPTS", "");
        cluster.environment.put("REPLICA_JAVA_OPTS", "-Xmx256m");
        cluster.runAsProcess(cluster.sqlInit(dialect)).succeeds();
        if (dialect.equals("portable")) {
            cluster.configure(1, postgres);
            cluster.configure(2, "sql.url=jdbc:hsqldb:mem:replica");
        }
        cluster.runAsProcess("up").succeeds();
        assertThat(cluster.processes())
                .hasSize(4)
                .allSatisfy(replica ->
                        assertThat(replica.info().commandLine().orElseThrow()).contains("-Xmx256m"));
    }

    private static void runHostile(
            long seed, Connection connection, Map<String, Integer> outcomes, List<String> findings) {
        HostileStatements statements = new HostileStatements(seed, sql -> {
            String state = "done";
            try (Statement statement = connection.createStatement()) {
                statement.setQueryTimeout(sql.startsWith("SELECT") ? QUERY_SECONDS : 0);
                statement.execute(sql);
            } catch (SQLException e) {
                state = e.getSQLState();
                if (state.startsWith("08") || e.getMessage().matches("(?s).*(engine cannot|The service threw).*")) {
                    findings.add("Seed " + seed + ": " + HostileStatements.abridged(sql) + "\n  " + e.getMessage());
                }
            }
            outcomes.merge(state, 1, Integer::sum);
            return state.equals("done");
        });
        if (seed % 2 == 0) {
            statements.addLargeTable(LARGE_TABLE_ROWS);
        }
        statements.run(HOSTILE_STATEMENTS);
        assertThat(statements.dropAll())
                .as("all of seed %d could be dropped", seed)
                .isTrue();
    }

    private static void assertWell(TestCluster cluster, List<ProcessHandle> replicas) throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        // An audit leaves out a replica that is still behind, and that may yet fail on what it has to catch up with.
        while (cluster.run("audit", "--json").succeeds().json().get("replicas").size() < replicas.size()) {
            assertNoTrouble(cluster, replicas);
            assertThat(System.nanoTime() - deadline)
                    .as("all replicas take part in an audit")
                    .isNegative();
        }
        assertNoTrouble(cluster, replicas);
    }

    private static void assertNoTrouble(TestCluster cluster, List<ProcessHandle> replicas) throws IOException {
        for (int id = 0; id < replicas.size(); id++) {
            assertThat(Files.readAllLines(
                            cluster.directory.directories().of(id).directory().resolve("replica.log")))
                    .filteredOn(TROUBLE.asPredicate())
                    .as("the log of replica %d", id)
                    .isEmpty();
        }
        assertThat(replicas).allMatch(ProcessHandle::isAlive);
    }
}
