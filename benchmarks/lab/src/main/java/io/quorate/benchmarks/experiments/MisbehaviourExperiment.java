package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.ClusterStatus;
import io.quorate.benchmarks.faulty.replicas.DelayingReplica;
import io.quorate.benchmarks.faulty.traffic.FloodKind;
import io.quorate.benchmarks.faulty.traffic.FloodingClientMain;
import io.quorate.benchmarks.harness.EchoCallers;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.Statistics;
import io.quorate.benchmarks.harness.ThroughputTimeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * The experiment {@code misbehaviour}. It measures how much of their throughput correct clients keep while a leader
 * delays its proposals or a client floods the cluster.
 */
final class MisbehaviourExperiment {
    /**
     * The measurements of one case.
     *
     * @param perSecond the calls in each second from the start of the misbehaviour
     * @param culpritCores the cores that the faulty process used, which the others on this machine then lacked
     * @param culprit the faulty process's own summary of what it did
     */
    record Outcome(
            double kept,
            long opsBefore,
            long opsAfter,
            boolean leaderChanged,
            long regencies,
            int leader,
            long failedCalls,
            double culpritCores,
            String culprit,
            List<Long> perSecond) {}

    private static final String DELAY = "delay-";

    private final ExperimentOptions options;
    private final MisbehaviourOptions own;
    private final ProcessCluster processes;
    private final Cluster cluster;

    private MisbehaviourExperiment(ExperimentOptions options, MisbehaviourOptions own, ProcessCluster processes)
            throws IOException {
        this.options = options;
        this.own = own;
        this.processes = processes;
        Cluster.Builder builder = ProcessCluster.describe("127.0.0.1", ProcessCluster.freeBasePort())
                .set("service", "echo");
        own.settings.forEach(builder::set);
        cluster = processes.create(builder);
    }

    static void run(ExperimentOptions options, MisbehaviourOptions own, Map<String, Object> results)
            throws IOException, InterruptedException {
        own.validate();
        for (String name : own.cases) {
            try (ProcessCluster processes = options.processes("misbehaviour-" + name)) {
                Outcome outcome = new MisbehaviourExperiment(options, own, processes).measure(name);
                results.put(name, outcome);
                ExperimentClock.say(String.format(
                        Locale.ROOT,
                        "%s: kept %.1f%% (%d to %d a second); the leader %s",
                        name,
                        100 * outcome.kept(),
                        outcome.opsBefore(),
                        outcome.opsAfter(),
                        outcome.leaderChanged() ? "changed" : "stayed"));
            }
        }
    }

    private Outcome measure(String name) throws IOException, InterruptedException {
        Path account =
                name.startsWith(DELAY) ? processes.logFile(0) : processes.root().resolve("flooder.log");
        Optional<Process> culprit = startCulprit(name, account);
        List<Process> running = new ArrayList<>(culprit.stream().toList());
        for (int id : ProcessCluster.IDS.subList(name.startsWith(DELAY) ? 1 : 0, ProcessCluster.IDS.size())) {
            running.add(processes.start(id, ProcessCluster.javaOptions()));
        }
        try (Client observer = connect("observer")) {
            observer.withTimeout(Duration.ofSeconds(options.patienceSeconds)).invoke(new byte[0]);
            List<Client> clients = IntStream.range(0, own.clients)
                    .mapToObj(i -> connect("good-" + i))
                    .toList();
            try (EchoCallers callers = new EchoCallers(clients, options.callers, own.requestBytes, 0)) {
                Thread.sleep((options.warmupSeconds + own.beforeSeconds) * 1000L);
                ClusterStatus before = observer.status();
                if (name.startsWith(DELAY) && before.leader() != 0) {
                    throw new IOException("Replica 0 lost the lead before it began to delay.");
                }
                long cpuMillis = cpuMillis(culprit);
                long startMillis = ExperimentClock.millis();
                if (culprit.isPresent()) {
                    culprit.get().getOutputStream().write('\n');
                    culprit.get().getOutputStream().flush();
                }
                Thread.sleep(own.untilSeconds * 1000L);
                double cores = Statistics.ratio(
                        (cpuMillis(culprit) - cpuMillis) / 1000.0, ExperimentClock.secondsSince(startMillis));
                if (!running.stream().allMatch(Process::isAlive)) {
                    throw new IOException("A process exited during " + name + "; see the logs under " + options.out
                            + (culprit.isEmpty()
                                    ? "."
                                    : ". The faulty one last said: " + ProcessCluster.lastLine(account)));
                }
                ClusterStatus after = observer.status();
                String deeds = culprit.isEmpty() ? "" : dismiss(culprit.get(), account);
                long opsBefore =
                        rate(callers, startMillis, -own.beforeSeconds, 0).opsPerSecond();
                long opsAfter = rate(callers, startMillis, own.fromSeconds, own.untilSeconds)
                        .opsPerSecond();
                return new Outcome(
                        Statistics.ratio((double) opsAfter, (double) opsBefore),
                        opsBefore,
                        opsAfter,
                        after.regency() != before.regency(),
                        after.regency() - before.regency(),
                        after.leader(),
                        callers.failures(),
                        cores,
                        deeds,
                        rate(callers, startMillis, 0, own.untilSeconds).perSecond());
            }
        }
    }

    private Optional<Process> startCulprit(String name, Path log) throws IOException {
        if (name.startsWith(DELAY)) {
            String directory = processes.directory(0).toString();
            return Optional.of(processes.java(DelayingReplica.class, log, directory, name.substring(DELAY.length())));
        }
        Optional<FloodKind> flood = MisbehaviourOptions.flood(name);
        if (flood.isEmpty()) {
            return Optional.empty();
        }
        Path credentials = processes.root().resolve("flooder.pem");
        Files.writeString(credentials, cluster.client("flooder").toPem());
        return Optional.of(processes.java(
                FloodingClientMain.class,
                log,
                credentials.toString(),
                flood.get().name(),
                String.valueOf(own.largeBytes)));
    }

    private Client connect(String name) {
        return Client.builder()
                .credentials(cluster.client(name))
                .timeout(Duration.ofMinutes(2))
                .connect();
    }

    private static ThroughputTimeline.Series rate(
            EchoCallers callers, long startMillis, int fromSeconds, int untilSeconds) {
        return callers.timeline().between(startMillis + fromSeconds * 1000L, startMillis + untilSeconds * 1000L);
    }

    private static long cpuMillis(Optional<Process> process) {
        return process.flatMap(running -> running.info().totalCpuDuration())
                .orElse(Duration.ZERO)
                .toMillis();
    }

    private String dismiss(Process culprit, Path log) throws IOException, InterruptedException {
        culprit.getOutputStream().close();
        if (!culprit.waitFor(options.patienceSeconds, TimeUnit.SECONDS)) {
            throw new IOException("The faulty process did not exit when it was told to.");
        }
        return ProcessCluster.lastLine(log);
    }
}
