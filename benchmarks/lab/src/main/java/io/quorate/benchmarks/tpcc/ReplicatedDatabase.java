package io.quorate.benchmarks.tpcc;

import io.quorate.Audit;
import io.quorate.Client;
import io.quorate.ReplicaStatus;
import io.quorate.UnavailableException;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;

/**
 * The replicated database that TPC-C measures: four replica processes of the SQL service, each on a database engine of
 * its own.
 */
final class ReplicatedDatabase implements MeasuredDatabase {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(2);
    private static final long POLL_MILLIS = 250;

    private final TpccOptions options;
    private final ProcessCluster processes;
    private final Map<Integer, PostgresServer> servers = new TreeMap<>();
    private final Map<Integer, Process> running = new TreeMap<>();

    ReplicatedDatabase(TpccOptions options) throws IOException {
        this.options = options;
        this.processes = new ProcessCluster(options.scratch, options.out);
    }

    void start() throws IOException, InterruptedException {
        // Start the PostgreSQL servers first, so that their ports are in use when the replicas' ports are chosen.
        for (int id : ProcessCluster.IDS) {
            if (options.engines.get(id) == TpccEngine.POSTGRESQL) {
                servers.put(id, PostgresServer.start(options.scratch));
            }
        }
        if (options.dialect == TpccOptions.Dialect.PORTABLE) {
            processes.init("sql", "sql.dialect=portable");
        } else {
            processes.init("sql");
        }
        for (int id : ProcessCluster.IDS) {
            configure(id, options.engines.get(id));
        }
        startMissing();
        settle();
    }

    /**
     * Connects with a timeout of five minutes, so that a stall shows as a gap in the throughput and not as an error.
     */
    @Override
    public Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("timeoutMillis", String.valueOf(PATIENCE.toMillis()));
        return DriverManager.getConnection("jdbc:quorate:" + processes.root().resolve("cluster/client"), properties);
    }

    /** Waits until all four vote, and have executed as much as each other. */
    @Override
    public void settle() throws IOException, InterruptedException {
        long deadline = ExperimentClock.millis() + PATIENCE.toMillis();
        try (Client client = processes.connect()) {
            while (!isLevel(client)) {
                requireNoneExited();
                if (ExperimentClock.millis() > deadline) {
                    throw new IOException("The replicas are not level after " + PATIENCE.toMinutes()
                            + " minutes. Their logs are in " + options.out + ".");
                }
                Thread.sleep(POLL_MILLIS);
            }
        }
    }

    @Override
    public void midway() {
        Integer victim = options.kill;
        if (victim != null) {
            ExperimentClock.say("Killing replica " + victim + ".");
            Objects.requireNonNull(running.remove(victim))
                    .destroyForcibly()
                    .onExit()
                    .join();
        }
    }

    /** Restarts any killed replica, and returns whether all four report the same digest of their state. */
    boolean audit() throws IOException, InterruptedException {
        startMissing();
        settle();
        try (Client client = processes.connect()) {
            ExperimentClock.say("Auditing.");
            Audit audit = client.audit();
            ExperimentClock.say("At instance " + audit.instance() + ", replicas "
                    + audit.digests().keySet() + " answered, and "
                    + (audit.agree() ? "agree." : "disagree: " + audit.digests()));
            return audit.agree() && audit.digests().keySet().containsAll(ProcessCluster.IDS);
        }
    }

    @Override
    public void close() throws IOException {
        // A server that this fails to reach is still removed when the JVM ends.
        processes.close();
        for (PostgresServer server : servers.values()) {
            server.close();
        }
    }

    private void configure(int id, TpccEngine engine) throws IOException {
        if (engine == TpccEngine.HSQLDB) {
            processes.set(id, "sql.url", "jdbc:hsqldb:mem:replica" + id);
        } else if (engine == TpccEngine.POSTGRESQL) {
            PostgresServer server = Objects.requireNonNull(servers.get(id));
            processes.set(id, "sql.url", server.url());
            processes.set(id, "sql.user", server.user());
            processes.set(id, "sql.password-file", server.passwordFile().toString());
        }
    }

    private void startMissing() throws IOException {
        for (int id : ProcessCluster.IDS) {
            if (!running.containsKey(id)) {
                ExperimentClock.say("Starting replica " + id + " on " + options.engines.get(id) + ".");
                running.put(id, processes.start(id, ProcessCluster.javaOptions()));
            }
        }
    }

    private static boolean isLevel(Client client) {
        try {
            List<ReplicaStatus> replicas =
                    client.withTimeout(STATUS_TIMEOUT).status().replicas();
            return replicas.stream().allMatch(replica -> replica.state() == ReplicaStatus.State.VOTING)
                    && replicas.stream().map(ReplicaStatus::executed).distinct().count() == 1;
        } catch (UnavailableException e) {
            return false;
        }
    }

    private void requireNoneExited() throws IOException {
        for (Map.Entry<Integer, Process> replica : running.entrySet()) {
            if (!replica.getValue().isAlive()) {

                throw new IOException("Replica " + replica.getKey() + " exited with code "
                        + replica.getValue().exitValue() + ". Its log ends:"
                        + processes.log(replica.getKey()).tail());
            }
        }
    }
}
