package io.quorate.fleet;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.ConfigurationException;
import io.quorate.QuorateException;
import io.quorate.ReplicaStatus;
import io.quorate.fleet.local.ReplicaDirectories;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Changes the replicas of a running cluster, one at a time. It always adds a replica before it removes the one that it
 * replaces. Each new replica has a new id, new keys and an empty disk. The directory of a replica that the fleet has
 * removed is deleted.
 *
 * <p>Each step is first recorded in a journal. A fleet that was killed finishes the step at its next call, or undoes it
 * if the new replica does not gain its vote. The cluster keeps working without a fleet. Not thread-safe.
 *
 * <p>Calls throw {@link IOException} if the provisioner fails or a new replica does not gain its vote in time, and
 * {@link QuorateException} if the cluster refuses a change or is unavailable.
 */
public final class Fleet implements Closeable {
    private static final int MOST_MEMBERS = 255;
    private static final long LOOK_MILLIS = 500;
    private static final long SHORTEST_REST_MILLIS = 2000;
    private static final long LONGEST_REST_MILLIS = 300_000;

    /** How a fleet goes about its work. Immutable. */
    public static final class Options {
        /** No settings, a timeout of 10 seconds, a patience of 10 minutes, and no notes. */
        public static final Options DEFAULTS =
                new Options(Map.of(), Duration.ofSeconds(10), Duration.ofMinutes(10), note -> {}, false);

        final Map<String, String> settings;
        final Duration timeout;
        final Duration patience;
        final Consumer<String> notes;
        final boolean allowsFZero;

        private Options(
                Map<String, String> settings,
                Duration timeout,
                Duration patience,
                Consumer<String> notes,
                boolean allowsFZero) {
            this.allowsFZero = allowsFZero;
            this.settings = settings;
            this.timeout = timeout;
            this.patience = patience;
            this.notes = notes;
        }

        /**
         * Gives each new replica these settings, which override those copied from the newest replica in the cluster's
         * directory.
         */
        public Options withSettings(Map<String, String> chosen) {
            return new Options(Map.copyOf(chosen), timeout, patience, notes, allowsFZero);
        }

        /** How long each call to the cluster may take. */
        public Options withTimeout(Duration time) {
            return new Options(settings, time, patience, notes, allowsFZero);
        }

        /** How long a newcomer may take to catch up. */
        public Options withPatience(Duration time) {
            return new Options(settings, timeout, time, notes, allowsFZero);
        }

        /** Gives the listener a sentence for each action of the fleet, on the thread that calls the fleet. */
        public Options withNotes(Consumer<String> listener) {
            return new Options(settings, timeout, patience, listener, allowsFZero);
        }

        /** Lets the fleet remove a member although f then falls to 0, which is otherwise refused. */
        public Options allowingFZero() {
            return new Options(settings, timeout, patience, notes, true);
        }
    }

    private final Administrator administrator;
    private final FleetJournal journal;
    private final FleetStepRunner steps;
    private final Consumer<String> notes;

    private Fleet(Administrator administrator, FleetJournal journal, FleetStepRunner steps, Consumer<String> notes) {
        this.administrator = administrator;
        this.journal = journal;
        this.steps = steps;
        this.notes = notes;
    }

    /**
     * Opens a fleet for a cluster's directory, which must contain {@code admin/}.
     *
     * @throws io.quorate.RefusedException if another fleet has that directory open
     */
    public static Fleet open(Path cluster, Provisioner provisioner, Options options) throws IOException {
        Administrator administrator = Client.builder()
                .directory(cluster.resolve("admin"))
                .timeout(options.timeout)
                .administer();
        try {
            ReplicaDirectories directories = new ReplicaDirectories(cluster);
            FleetJournal journal = new FleetJournal(directories);
            return new Fleet(
                    administrator,
                    journal,
                    new FleetStepRunner(administrator, provisioner, journal, directories, options),
                    options.notes);
        } catch (IOException | RuntimeException e) {
            administrator.close();
            throw e;
        }
    }

    /** Asks the replicas for their status. */
    public ClusterStatus status() {
        return administrator.status();
    }

    /**
     * Finishes or undoes a step that was cut short, if there is one. Every call that changes the cluster does this
     * first.
     *
     * @throws ConfigurationException if that step was begun with another class of provisioner
     */
    public void resume() throws IOException, InterruptedException {
        if (journal.joining().isPresent() || journal.leaving().isPresent()) {
            notes.accept("Finishing the step that was cut short.");
            steps.finish();
        }
    }

    /** Adds a member, and returns its id once it votes. */
    public int add() throws IOException, InterruptedException {
        resume();
        return add(Optional.empty());
    }

    /** Removes a replica and stops it. If there is none with this id, it does nothing. */
    public void remove(int id) throws IOException, InterruptedException {
        resume();
        steps.take(Optional.empty(), find(id));
    }

    /**
     * Adds a member and, once that votes, removes this one.
     *
     * @return the newcomer's id; empty if there is no such replica, or no longer
     */
    public OptionalInt replace(int id) throws IOException, InterruptedException {
        resume();
        Optional<ReplicaStatus> old = find(id);
        return old.isEmpty() ? OptionalInt.empty() : OptionalInt.of(add(old));
    }

    /**
     * Adds or removes members until there are this many. Members that are proven faulty are removed first, then those
     * that are not voting, and then the oldest.
     *
     * @throws ConfigurationException unless the number is from 1 to 255
     */
    public void resize(int members) throws IOException, InterruptedException {
        checkedSize(members);
        resume();
        for (List<ReplicaStatus> now = members(); now.size() != members; now = members()) {
            if (now.size() < members) {
                add(Optional.empty());
            } else {
                remove(now.get(0).id());
            }
        }
    }

    /**
     * Replaces every member, the leader last. With other settings or another provisioner, this rolls the cluster onto
     * another version or other machines.
     */
    public void roll() throws IOException, InterruptedException {
        resume();
        for (ReplicaStatus member : members()) {
            replace(member.id());
        }
    }

    /**
     * Enforces a policy for this long, or until the thread is interrupted. A step that fails is reported to the
     * listener, and tried again after a pause that doubles up to five minutes.
     */
    public void supervise(Policy policy, Duration duration) throws IOException, InterruptedException {
        PolicyEvaluator evaluator = new PolicyEvaluator(policy);
        if (policy.period != null && journal.rejuvenated().isEmpty()) {
            journal.recordRejuvenation(Instant.now());
        }
        long startNanos = System.nanoTime();
        long restMillis = SHORTEST_REST_MILLIS;
        while (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(duration) < 0) {
            try {
                resume();
                follow(evaluator);
                restMillis = SHORTEST_REST_MILLIS;
                Thread.sleep(LOOK_MILLIS);
            } catch (IOException | QuorateException | IllegalStateException e) {
                notes.accept(e.getMessage() + " Trying again in " + restMillis / 1000 + " s.");
                Duration left = duration.minusNanos(System.nanoTime() - startNanos);
                Thread.sleep(left.toSeconds() < restMillis / 1000 ? Math.max(0, left.toMillis()) : restMillis);
                restMillis = Math.min(2 * restMillis, LONGEST_REST_MILLIS);
            }
        }
    }

    private void follow(PolicyEvaluator evaluator) throws IOException, InterruptedException {
        Instant now = Instant.now();
        Optional<PolicyEvaluator.Move> next =
                evaluator.next(status(), now, journal.rejuvenated().orElse(now));
        if (next.isPresent()) {
            PolicyEvaluator.Move move = next.get();
            notes.accept(move.reason());
            steps.take(move.adds() ? Optional.of(steps.place()) : Optional.empty(), move.leaving());
            if (move.scheduled()) {
                journal.recordRejuvenation(now);
            }
        }
    }

    private int add(Optional<ReplicaStatus> leaving) throws IOException, InterruptedException {
        Site site = steps.place();
        steps.take(Optional.of(site), leaving);
        return site.id();
    }

    private List<ReplicaStatus> members() {
        return PolicyEvaluator.inRemovalOrder(status());
    }

    private Optional<ReplicaStatus> find(int id) {
        return status().replicas().stream().filter(row -> row.id() == id).findAny();
    }

    /**
     * Checks a number of members. The limit is one below the most that a view can hold, so that a replica can be added
     * before another is removed.
     */
    static int checkedSize(int members) {
        if (members < 1 || members > MOST_MEMBERS) {
            throw new ConfigurationException("A fleet keeps 1 to " + MOST_MEMBERS + " members, not " + members + ".");
        }
        return members;
    }

    /** Releases the directory for another fleet. The replicas keep running. */
    @Override
    public void close() throws IOException {
        try (journal) {
            administrator.close();
        }
    }
}
