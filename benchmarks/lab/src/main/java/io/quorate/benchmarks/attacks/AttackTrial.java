package io.quorate.benchmarks.attacks;

import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.UnavailableException;
import io.quorate.benchmarks.faulty.replicas.CensoringReplica;
import io.quorate.benchmarks.harness.EchoCallers;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ThroughputTimeline;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs one {@link AttackCase} with one number of correct callers. It measures their throughput before, during and after the
 * misbehaviour, and follows the leader changes.
 */
final class AttackTrial {
    private static final long POLL_MILLIS = 200;
    private static final Duration STATUS_TIMEOUT = Duration.ofMillis(500);

    /** The unmeasured time before each undisturbed rate, in which new connections settle or the last queues drain. */
    private static final long SETTLING_MILLIS = 700;

    private final EchoCluster cluster;
    private final AttackCase trial;
    private final AttackSchedule schedule;
    private final Client observer;
    private final LeaderLossCounter leaderLosses;
    private final FaultyProcesses faulty;
    private long startMillis;
    private @Nullable Double censorSeconds;

    private AttackTrial(EchoCluster cluster, AttackCase trial, AttackSchedule schedule, Client observer)
            throws IOException, InterruptedException {
        this.cluster = cluster;
        this.trial = trial;
        this.schedule = schedule;
        this.observer = observer.withTimeout(STATUS_TIMEOUT);
        ClusterStatus status = observer.status();
        leaderLosses = new LeaderLossCounter(status.view(), status.regency(), status.leader());
        faulty = new FaultyProcesses(cluster, trial, status.leader());
    }

    static AttackOutcome run(EchoCluster cluster, AttackCase trial, int callers, AttackSchedule schedule)
            throws IOException, InterruptedException {
        if (cluster.faulty == FaultyReplicaRole.LEADER) {
            cluster.handLeadTo(cluster.faulty.id);
        }
        try (Client observer = cluster.connect("observer")) {
            AttackTrial run = new AttackTrial(cluster, trial, schedule, observer);
            AttackOutcome outcome;
            try (EchoCallers load = cluster.load(callers, trial.commandBytes());
                    Client victim = cluster.connect(CensoringReplica.VICTIM)) {
                outcome = run.measure(load, callers, victim);
            }
            if (cluster.isWhole()) {
                run.faulty.revoke();
            }
            return outcome;
        }
    }

    private AttackOutcome measure(EchoCallers load, int callers, Client victim)
            throws IOException, InterruptedException {
        // The censor recognises its victim's forwarded bundles by their session, so it must see that session first.
        victim.invoke(new byte[0]);
        double before = baseRate(load.timeline());
        if (cluster.faulty == FaultyReplicaRole.LEADER && leaderLosses.leader() != cluster.faulty.id) {
            throw new IOException("The censor lost the lead before it began. Is other work using this machine?");
        }
        double cpuAtStart = faulty.cpuSeconds();
        startMillis = ExperimentClock.millis();
        faulty.onLeader(leaderLosses.leader());
        faulty.start();
        Thread.sleep(POLL_MILLIS / 2);
        CompletableFuture<byte[]> censoredCall = victim.submit(new byte[0]);

        long fromMillis = startMillis + 1000L * schedule.fromSeconds;
        long untilMillis = startMillis + 1000L * schedule.untilSeconds;
        watchUntil(fromMillis, true);
        double cpuAtFrom = faulty.cpuSeconds();
        long cpuMillis = ExperimentClock.millis();
        watchUntil(untilMillis, true);
        double cpuAtEnd = faulty.cpuSeconds();
        double cores = (cpuAtEnd - cpuAtFrom) / Math.max(0.001, ExperimentClock.secondsSince(cpuMillis));
        AttackOutcome.Effort effort = new AttackOutcome.Effort(cpuAtEnd - cpuAtStart, cores, faulty.stop());

        double after = baseRate(load.timeline());
        List<Long> perSecond = load.timeline().between(startMillis, untilMillis).perSecond();
        String victimFailure = censoredCall
                .handle((result, failure) -> failure == null ? "" : failure.toString())
                .join();
        return new AttackOutcome(
                trial.name(),
                callers,
                cluster.faulty,
                new AttackOutcome.Rates(before, rate(load.timeline(), fromMillis, untilMillis), after, perSecond),
                leaderLosses.counts(),
                censorSeconds,
                load.failures() + (victimFailure.isEmpty() ? 0 : 1),
                load.failures() > 0 ? load.firstFailure() : victimFailure,
                effort,
                cluster.isWhole());
    }

    private double baseRate(ThroughputTimeline timeline) throws IOException, InterruptedException {
        long fromMillis = ExperimentClock.millis() + SETTLING_MILLIS;
        long untilMillis = fromMillis + 1000L * schedule.baseSeconds;
        watchUntil(untilMillis, false);
        return rate(timeline, fromMillis, untilMillis);
    }

    private static double rate(ThroughputTimeline timeline, long fromMillis, long untilMillis) {
        return timeline.between(fromMillis, untilMillis).perSecond().stream()
                .mapToLong(Long::longValue)
                .average()
                .orElseThrow();
    }

    /**
     * Polls the status until the given time, to follow leader changes. The undisturbed rates are measured under the
     * same polling, so that its cost cancels out.
     */
    private void watchUntil(long endMillis, boolean misbehaving) throws IOException, InterruptedException {
        while (ExperimentClock.millis() < endMillis) {
            int leader = leaderLosses.leader();
            try {
                ClusterStatus status = observer.status();
                leaderLosses.onStatus(status.view(), status.regency(), status.leader());
            } catch (UnavailableException stalled) {
                // A later status shows whatever has changed meanwhile.
            }
            if (misbehaving && leaderLosses.leader() != leader) {
                faulty.onLeader(leaderLosses.leader());
                if (cluster.faulty == FaultyReplicaRole.LEADER && censorSeconds == null) {
                    censorSeconds = ExperimentClock.secondsSince(startMillis);
                }
            }
            Thread.sleep(Math.max(0, Math.min(POLL_MILLIS, endMillis - ExperimentClock.millis())));
        }
    }
}
