package io.quorate.benchmarks.attacks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.quorate.Credentials;
import io.quorate.benchmarks.faulty.replicas.CensorshipMode;
import io.quorate.benchmarks.faulty.traffic.AttackTactic;
import io.quorate.benchmarks.faulty.traffic.AttackerMain;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Controls the faulty processes of one trial through their standard input: the {@link AttackerMain}, and the cluster's
 * censoring replica if it has one.
 */
final class FaultyProcesses {
    private static final long PATIENCE_MILLIS = 60_000;

    private final EchoCluster cluster;
    private final AttackCase trial;
    private final List<String> names = new ArrayList<>();
    private final Path log;
    private final Process attacker;
    private final @Nullable Process censor;

    /** Starts the attacker, and returns once it is ready to misbehave. */
    FaultyProcesses(EchoCluster cluster, AttackCase trial, int leader) throws IOException, InterruptedException {
        this.cluster = cluster;
        this.trial = trial;
        censor = cluster.faulty == FaultyReplicaRole.LEADER
                ? requireNonNull(cluster.replicas().get(cluster.faulty.id))
                : null;
        List<String> arguments = new ArrayList<>();
        arguments.add(cluster.replicas().keySet().stream().map(String::valueOf).collect(joining(",")));
        arguments.add(String.valueOf(leader));
        for (AttackTactic tactic : trial.tactics()) {
            arguments.add(tactic + "=" + String.join(",", writeCredentials(tactic)));
        }
        if (trial.revoked()) {
            cluster.revoke(names);
        }
        log = Files.createTempFile(cluster.processes.root(), "attacker", ".log");
        attacker = cluster.processes.java(
                List.of("-XX:+UseSerialGC", "-Xmx512m"),
                AttackerMain.class.getName(),
                log,
                arguments.toArray(String[]::new));
        long endMillis = ExperimentClock.millis() + PATIENCE_MILLIS;
        while (!ProcessCluster.lastLine(log).equals(AttackerMain.READY)) {
            if (!attacker.isAlive() || ExperimentClock.millis() > endMillis) {
                throw new IOException("The attacker did not get ready. It said: " + Files.readString(log));
            }
            Thread.sleep(50);
        }
    }

    private List<String> writeCredentials(AttackTactic tactic) throws IOException {
        if (tactic.isFollower()) {
            return List.of(write("follower", cluster.faultyReplica()));
        }
        List<String> files = new ArrayList<>();
        for (int i = 0; i < tactic.identities(); i++) {
            String name = cluster.newFaultyName();
            names.add(name);
            files.add(write(name, cluster.client(name)));
        }
        return files;
    }

    private String write(String name, Credentials credentials) throws IOException {
        return Files.writeString(cluster.file(name + ".pem"), credentials.toPem())
                .toString();
    }

    void start() throws IOException {
        tell(attacker, AttackerMain.START);
        tellCensor(trial.censorship());
    }

    void onLeader(int id) throws IOException {
        tell(attacker, String.valueOf(id));
    }

    /**
     * Returns the attacker's processor time so far. That of a censoring replica is left out, because it is mostly the
     * work of any replica.
     */
    double cpuSeconds() {
        return attacker.info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1000.0;
    }

    /** Ends the misbehaviour, and returns the attacker's own summary of what it did. */
    String stop() throws IOException, InterruptedException {
        tellCensor(CensorshipMode.NONE);
        attacker.getOutputStream().close();
        if (!attacker.waitFor(PATIENCE_MILLIS, TimeUnit.MILLISECONDS) || attacker.exitValue() != 0) {
            throw new IOException("The attacker broke down. It said: " + Files.readString(log));
        }
        return ProcessCluster.lastLine(log);
    }

    /** Revokes the faulty clients, so that the next trial finds none of their sessions or results. */
    void revoke() {
        cluster.revoke(names);
    }

    private void tellCensor(CensorshipMode censorship) throws IOException {
        if (censor != null) {
            tell(censor, censorship.name());
        }
    }

    private static void tell(Process process, String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }
}
