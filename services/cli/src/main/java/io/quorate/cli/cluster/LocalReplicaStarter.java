package io.quorate.cli.cluster;

import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.ReplicaStatus.State;
import io.quorate.UnavailableException;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.TerminalText;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ProcessStopper;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Starts replicas as background processes on this host, and waits until they serve.
 *
 * <p>If one cannot start, all that this object launched are stopped again, so that a failed {@code up} leaves no half
 * of a cluster running. Replicas that are only waiting, for their peers or for a database, are left running, because
 * they will go on by themselves.
 */
public final class LocalReplicaStarter {
    private static final long SHORTEST_PAUSE_MILLIS = 25;
    private static final long LONGEST_PAUSE_MILLIS = 200;

    /**
     * How long a recovery may show no progress before the wait is given up. One that makes progress may take any time.
     */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /**
     * How long to wait before reporting what blocks a replica's start, such as a database that may itself be starting.
     */
    private static final Duration OBSTACLE_WAIT = Duration.ofSeconds(5);

    /** A status call waits this long for replicas that are silent. */
    private static final Duration STATUS_TIMEOUT = Duration.ofSeconds(1);

    private final Invocation invocation;
    private final ClusterDirectory cluster;
    private final List<LocalReplica> wanted;
    private final Map<Integer, LocalReplica.Launch> launches = new ConcurrentHashMap<>();
    private boolean abandoned;

    public LocalReplicaStarter(Invocation invocation, ClusterDirectory cluster, List<LocalReplica> wanted) {
        this.invocation = invocation;
        this.cluster = cluster;
        this.wanted = new ArrayList<>(wanted);
    }

    /** The ids of the replicas that were not running already. */
    List<Integer> launched() {
        return launches.keySet().stream().sorted().toList();
    }

    /**
     * Returns true once the replicas serve. Returns false if they listen but no quorum is known to be up, because too
     * few run or because there is no {@code client/} with which to ask.
     */
    public boolean run() throws IOException, InterruptedException {
        try {
            launchStopped();
            if (!Files.isDirectory(cluster.client())) {
                awaitListening();
                return false;
            }
            // Create the client first, so that it sets itself up while the replicas start.
            try (Client client = invocation.connect(cluster.client())) {
                awaitListening();
                return awaitServing(client.withTimeout(STATUS_TIMEOUT));
            }
        } catch (IOException | RuntimeException e) {
            // Replicas that are only waiting stay running.
            if (CommandFailure.of(e).kind() != CommandFailure.Kind.UNAVAILABLE) {
                abandon();
            }
            throw e;
        }
    }

    /** Stops what this launched, and launches no more. Any thread may call it. */
    synchronized void abandon() throws IOException, InterruptedException {
        abandoned = true;
        ProcessStopper.stop(launches.values().stream()
                .map(launch -> launch.process().toHandle())
                .toList());
    }

    /**
     * Launches each wanted replica that is not running, once, and returns whether all of them listen. It is called
     * again and again, so it also launches a replica that seemed to run at first but was shutting down.
     */
    private synchronized boolean launchStopped() throws IOException {
        boolean listening = true;
        for (LocalReplica replica : List.copyOf(wanted)) {
            LocalReplica.Launch launch = launches.get(replica.id());
            boolean exited = launch != null && !launch.process().isAlive();
            if (replica.isRemoved()) {
                invocation.note("Replica " + replica.id() + " has learnt that it was removed.");
                wanted.remove(replica);
                continue;
            }
            if (launch != null && exited) {
                throw CommandFailure.invalid("Replica " + replica.id() + " could not start. " + launch.cause())
                        .keepingLineBreaks();
            }
            if (!replica.isRunning()) {
                listening = false;
                if (launch == null && !abandoned) {
                    launches.put(replica.id(), replica.launch(ReplicaLaunchLine.words()));
                }
            }
        }
        return listening;
    }

    private void awaitListening() throws IOException, InterruptedException {
        long startNanos = System.nanoTime();
        while (!launchStopped()) {
            if (hasPassed(PATIENCE.multipliedBy(5), startNanos)) {
                throw new CommandFailure(
                        CommandFailure.Kind.FAILED, "A replica never began to listen; see its replica.log.");
            }
            pause(startNanos);
        }
    }

    /**
     * Polls the cluster's status until a quorum votes and the wanted replicas have recovered, or until it is clear that
     * no quorum is up. It fails if a replica is blocked, or if recovery makes no progress.
     */
    private boolean awaitServing(Client client) throws IOException, InterruptedException {
        long listeningNanos = System.nanoTime();
        long progressNanos = listeningNanos;
        String progress = "";
        while (true) {
            awaitListening();
            List<ReplicaStatus> answering = List.of();
            Predicate<Set<Integer>> isQuorum = ids -> false;
            try {
                ClusterStatus status = client.status();
                isQuorum = status::isQuorum;
                answering = status.replicas().stream()
                        .filter(row -> row.state() != State.DOWN)
                        .toList();
            } catch (UnavailableException e) {
                // The client has yet to connect.
            }
            Set<Integer> heard = answering.stream().map(ReplicaStatus::id).collect(Collectors.toSet());
            List<ReplicaStatus> recovering = answering.stream()
                    .filter(row -> row.state() == State.RECOVERING)
                    .toList();
            boolean enough = isQuorum.test(answering.stream()
                    .filter(row -> row.state() != State.RECOVERING)
                    .map(ReplicaStatus::id)
                    .collect(Collectors.toSet()));
            if (enough
                    && wanted.stream().allMatch(replica -> heard.contains(replica.id()))
                    && recovering.stream().noneMatch(this::isWanted)) {
                // A replica that may not vote still answers, but does not count towards a quorum.
                boolean voting = isQuorum.test(answering.stream()
                        .filter(row -> row.state() == State.VOTING)
                        .map(ReplicaStatus::id)
                        .collect(Collectors.toSet()));
                if (voting || hasPassed(invocation.options().timeout, listeningNanos)) {
                    return voting;
                }
            }
            String obstacles = obstacles(heard);
            if (!obstacles.isEmpty() && hasPassed(OBSTACLE_WAIT, listeningNanos)) {
                throw new CommandFailure(
                                CommandFailure.Kind.UNAVAILABLE,
                                obstacles + (enough ? "The others are serving." : "There is no quorum yet."))
                        .keepingLineBreaks();
            }
            // Check the processes once more, to tell a replica that has just failed from one that waits for its peers.
            if (!isQuorum.test(heard)
                    && obstacles.isEmpty()
                    && (hasHeardEveryRunning(heard) || hasPassed(invocation.options().timeout, listeningNanos))
                    && launchStopped()) {
                return false;
            }
            String now = describe(recovering);
            if (!now.equals(progress)) {
                progress = now;
                progressNanos = System.nanoTime();
            } else if (hasPassed(PATIENCE, progressNanos)) {
                throw new CommandFailure(
                        CommandFailure.Kind.UNAVAILABLE,
                        "The replicas are running, but have come no nearer to serving for " + PATIENCE.toSeconds()
                                + " s. " + progress + "See `quorate status` and each replica.log.");
            }
            pause(listeningNanos);
        }
    }

    /** Describes what blocks each launched replica that does not answer, or returns an empty string. */
    private String obstacles(Set<Integer> heard) throws IOException {
        StringBuilder text = new StringBuilder();
        for (int id : launched()) {
            Optional<String> obstacle = heard.contains(id)
                    ? Optional.empty()
                    : Objects.requireNonNull(launches.get(id)).obstacle();
            obstacle.ifPresent(reason ->
                    text.append("Replica " + id + " will start by itself once this is mended: " + reason + "\n"));
        }
        return text.toString();
    }

    private boolean hasHeardEveryRunning(Set<Integer> heard) throws IOException {
        for (LocalReplica replica : cluster.directories().all()) {
            if (!heard.contains(replica.id()) && !replica.isRemoved() && replica.isRunning()) {
                return false;
            }
        }
        return true;
    }

    private boolean isWanted(ReplicaStatus row) {
        return wanted.stream().anyMatch(replica -> replica.id() == row.id());
    }

    private static String describe(List<ReplicaStatus> recovering) {
        return recovering.stream()
                .map(row -> "Replica " + row.id() + " is recovering, at instance " + row.executed()
                        + (row.note().isEmpty() ? "" : ": " + TerminalText.oneLine(row.note())) + ". ")
                .collect(Collectors.joining());
    }

    /**
     * Sleeps for a tenth of the time spent so far, within limits. Each poll takes processor time from recovering
     * replicas, so polls become rarer as the wait grows.
     */
    private static void pause(long sinceNanos) throws InterruptedException {
        long tenth = Duration.ofNanos(System.nanoTime() - sinceNanos).toMillis() / 10;
        Thread.sleep(Math.min(Math.max(tenth, SHORTEST_PAUSE_MILLIS), LONGEST_PAUSE_MILLIS));
    }

    private static boolean hasPassed(Duration duration, long sinceNanos) {
        return System.nanoTime() - sinceNanos > duration.toNanos();
    }
}
