package io.quorate.benchmarks.attacks;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.Credentials;
import io.quorate.benchmarks.experiments.EchoCallers;
import io.quorate.benchmarks.experiments.Processes;
import io.quorate.benchmarks.faulty.CensoringReplica;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Four echo replicas with default settings on loopback, of which one may be faulty. */
final class EchoCluster {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final int MOST_CORRECT_IDENTITIES = 4;
    private static final int RESULT_BYTES = 16;

    final Processes processes;
    final FaultyReplica faulty;

    private final Cluster cluster;
    private final Map<Integer, Process> replicas = new TreeMap<>();
    private int faultyIdentities;

    /** Returns once the cluster has executed a command. The processes stay the caller's to close. */
    EchoCluster(Processes processes, FaultyReplica faulty) throws IOException {
        this.processes = processes;
        this.faulty = faulty;
        cluster = processes.create(
                Processes.describe("127.0.0.1", Processes.freeBasePort()).set("service", "echo"));
        for (int id : Processes.IDS) {
            if (id != faulty.id) {
                replicas.put(id, processes.start(id, Processes.javaOptions()));
            } else if (faulty == FaultyReplica.LEADER) {
                replicas.put(id, startCensor(id));
            }
        }
        awaitProgress();
    }

    /** It gets this JVM's options, which are the launcher's but for the heap. */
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

    /** A name that no earlier trial has used, so that none inherits another's debts. */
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

    /** Ends the identities' sessions too, and so frees whatever results they have left unacknowledged. */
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
