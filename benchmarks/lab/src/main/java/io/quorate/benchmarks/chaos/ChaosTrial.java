package io.quorate.benchmarks.chaos;

import io.quorate.Audit;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.ClusterStatus;
import io.quorate.QuorateException;
import io.quorate.ReplicaStatus;
import io.quorate.UnavailableException;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.ReplicaLogText;
import io.quorate.text.UntrustedText;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One chaos run. It keeps a cluster under load through rounds of faults, and requires after each round that every
 * caller is served and every replica catches up. At the end it audits the replicas' states.
 *
 * <p>The four replicas checkpoint every 200 requests, so that state transfers are frequent. Every key is read again at
 * the end. The processes and their data are removed afterwards, also on {@code SIGTERM} or Ctrl-C.
 */
final class ChaosTrial {
    private static final String CHECKPOINT_PERIOD = "200";
    private static final long PATIENCE_SECONDS = 60;
    private static final long POLL_MILLIS = 200;

    private final ProcessCluster processes;
    private final PartitionableNetwork network;
    private final Cluster cluster;
    private final ChaosReplicas replicas;
    private final CallHistory history;
    private final Map<String, Object> report;

    /**
     * Creates the cluster. Figures are added to {@code report} as they become known, so a run that fails still reports
     * some.
     */
    ChaosTrial(
            ProcessCluster processes,
            PartitionableNetwork network,
            int basePort,
            CallHistory history,
            Map<String, Object> report)
            throws IOException {
        this.processes = processes;
        this.network = network;
        this.history = history;
        this.report = report;
        cluster = processes.create(ProcessCluster.describe(PartitionableNetwork.ADVERTISED_HOST, basePort)
                .set("checkpoint.period", CHECKPOINT_PERIOD));
        replicas = new ChaosReplicas(processes, network);
    }

    /** Runs rounds of faults for this long. The caller must check the history afterwards. */
    void run(long seed, Duration duration) throws IOException, InterruptedException {
        replicas.revive();
        List<Client> clients = IntStream.range(0, RecordingCallers.CLIENTS)
                .mapToObj(i -> connect("client-" + i))
                .toList();
        try (Client observer = connect("observer");
                RecordingCallers callers = new RecordingCallers(clients, history, new SplittableRandom(seed))) {
            Consumer<String> journal =
                    text -> System.err.printf(Locale.ROOT, "%7.1f s  %s%n", callers.nanos() / 1e9, text);
            ChaosFaults faults = new ChaosFaults(replicas, network, seed, journal);
            report.put("faults", faults.counts());
            ClusterStatus status = awaitHealth(observer, callers);
            if (!network.carriesEveryPair()) {
                throw new IOException("The replicas bypass their proxies, so they cannot be partitioned.");
            }
            long endNanos = callers.nanos() + duration.toNanos();
            long longestMillis = 0;
            for (int round = 1; callers.nanos() < endNanos; round++) {
                faults.round(status.leader());
                long healedNanos = callers.nanos();
                status = awaitHealth(observer, callers);
                longestMillis = Math.max(longestMillis, (callers.nanos() - healedNanos) / 1_000_000);
                journal.accept("healthy: view " + status.view() + ", regency " + status.regency() + ", leader "
                        + status.leader());
                report.put("rounds", round);
                report.put("longestRecoveryMillis", longestMillis);
            }
            callers.finish();
            report.put("callsWithoutEffect", callers.withoutEffect());
            audit(observer);
            replicas.requireNoneExited();
            report.put("rejoins", status.view());
            countWork();
        }
    }

    /** Waits until every caller has been served, and every replica votes and has executed what came after the healing. */
    private ClusterStatus awaitHealth(Client observer, RecordingCallers callers)
            throws IOException, InterruptedException {
        long healedNanos = callers.nanos();
        long target = Long.MAX_VALUE;
        while (true) {
            Thread.sleep(POLL_MILLIS);
            replicas.requireNoneExited();
            callers.requireNoFailure();
            List<Integer> stuck = callers.stuckSince(healedNanos);
            String standing;
            try {
                ClusterStatus status = observer.status();
                if (stuck.isEmpty() && target == Long.MAX_VALUE) {
                    target = status.replicas().stream()
                            .mapToLong(ReplicaStatus::decided)
                            .max()
                            .orElseThrow();
                }
                if (hasReached(status, target)) {
                    return status;
                }
                standing = describe(status);
            } catch (UnavailableException e) {
                standing = e.getMessage();
            }
            if (callers.nanos() - healedNanos > TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
                throw new ChaosFailure("With no fault for " + PATIENCE_SECONDS + " s, "
                        + (stuck.isEmpty() ? "a replica has not caught up" : "callers " + stuck + " are not served")
                        + ". " + standing);
            }
        }
    }

    private static boolean hasReached(ClusterStatus status, long instance) {
        return status.replicas().stream()
                .allMatch(row -> row.state() == ReplicaStatus.State.VOTING && row.executed() >= instance);
    }

    private static String describe(ClusterStatus status) {
        return "View " + status.view() + ", regency " + status.regency() + ", leader " + status.leader() + ":"
                + status.replicas().stream()
                        .map(row -> "\n  replica " + row.id() + " " + row.state() + ", decided " + row.decided()
                                + ", executed " + row.executed() + " " + UntrustedText.printable(row.note()))
                        .collect(Collectors.joining());
    }

    private void audit(Client observer) {
        Audit audit;
        try {
            audit = observer.withTimeout(Duration.ofSeconds(PATIENCE_SECONDS)).audit();
        } catch (QuorateException e) {
            throw new ChaosFailure("The healed cluster could not be audited: " + e.getMessage());
        }
        if (!audit.agree() || audit.digests().size() != ProcessCluster.IDS.size()) {
            throw new ChaosFailure(
                    "Not every replica gave the same digest at instance " + audit.instance() + ": " + audit.digests());
        }
        report.put("auditedInstance", audit.instance());
    }

    private void countWork() throws IOException {
        int checkpoints = 0;
        int transfers = 0;
        for (int id : ProcessCluster.IDS) {
            ReplicaLogText log = processes.log(id);
            checkpoints += log.checkpoints().size();
            transfers += log.transferMillis().size();
        }
        report.put("checkpoints", checkpoints);
        report.put("stateTransfers", transfers);
    }

    private Client connect(String name) {
        return Client.builder()
                .credentials(cluster.client(name))
                .timeout(RecordingCallers.TIMEOUT)
                .connect();
    }
}
