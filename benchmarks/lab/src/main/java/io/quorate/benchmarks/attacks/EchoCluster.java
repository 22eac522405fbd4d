package io.quorate.benchmarks.attacks;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.Credentials;
import io.quorate.benchmarks.faulty.replicas.CensoringReplica;
import io.quorate.benchmarks.harness.EchoCallers;
import io.quorate.benchmarks.harness.ProcessCluster;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The cluster that attack trials run against: four replicas of the echo service, on loopback and with default settings.
 * One of the four may be faulty, as {@link FaultyReplicaRole} says.
 */
final class EchoCluster {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final int MOST_CORRECT_IDENTITIES = 4;
    private static final int RESULT_BYTES = 16;

    final ProcessCluster processes;
    final FaultyReplicaRole faulty;

    private final Cluster cluster;
    private final Map<Integer, Process> replicas = new TreeMap<>();
    private int faultyIdentities;

    /**
     * Starts the cluster, and returns once it has executed a command. The caller must still close {@code processes}.
     */
    EchoCluster(ProcessCluster processes, FaultyReplicaRole faulty) throws IOException {
        this.processes = processes;
        this.faulty = faulty;
        cluster = processes.create(ProcessCluster.describe("127.0.0.1", ProcessCluster.freeBasePort())
                .set("service", "echo"));
        for (int id : ProcessCluster.IDS) {
            if (id != faulty.id) {
                replicas.put(id, processes.start(id, ProcessCluster.javaOptions()));
            } else if (faulty == FaultyReplicaRole.LEADER) {
                replicas.put(id, startCensor(id));
            }
        }
        awaitProgress();
    }

    /** Starts the censoring replica with this JVM's options, which are the launcher's except for the heap size. */
    private Process startCensor(int id) throws IOException {
        List<String> options =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        options.add("-Xmx4g");
        String directory = processes.directory(id).toString();
        return processes.java(options, CensoringReplica.class.getName(), processes.logFile(id), directory);
    }

    /** The replicas that run as processes of their own, by id. */
    Map<Integer, Process> replicas() {
        return replicas;
    }

    /** Whether no replica's process has exited. */
    boolean isWhole() {
        return replicas.values().stream().allMatch(Process::isAlive);
    }

    void awaitProgress() {
        try (Client client = connect("observer")) {
            client.withTimeout(PATIENCE).invoke(new byte[0]);
        }
    }

    Client connect(String name) {
        return Client.builder().credentials(cluster.client(name)).connect();
    }

    /** Starts correct callers, which share up to four identities. */
    EchoCallers load(int callers, int commandBytes) {
        List<Client> clients = IntStream.range(0, Math.min(callers, MOST_CORRECT_IDENTITIES))
                .mapToObj(i -> connect("correct-" + i))
                .toList();
        return new EchoCallers(clients, callers, commandBytes, RESULT_BYTES);
    }

    /**
     * Returns an identity that no earlier trial has used, so that no trial starts with an attacker that is already
     * throttled.
     */
    String newFaultyName() {
        return "faulty-" + faultyIdentities++;
    }

    Credentials client(String name) {
        return cluster.client(name);
    }

    Credentials faultyReplica() {
        return cluster.replica(faulty.id);
    }

    Path file(String name) {
        return processes.root().resolve(name);
    }

    /** Revokes these identities. That also ends their sessions, and frees the results that they left unacknowledged. */
    void revoke(List<String> names) {
        try (Administrator administrator = administer()) {
            names.forEach(administrator::revokeClient);
        }
    }

    void handLeadTo(int id) {
        try (Client observer = connect("observer");
                Administrator administrator = administer()) {
            if (observer.status().leader() != id) {
                administrator.lead(id);
            }
        }
    }

    private Administrator administer() {
        return Client.builder()
                .credentials(cluster.administrator())
                .timeout(PATIENCE)
                .administer();
    }
}
