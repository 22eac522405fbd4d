package io.quorate.testkit.simulation;

import io.quorate.chain.Limits;
import io.quorate.chain.Operation;
import io.quorate.chain.Requests;
import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.testkit.simulation.lies.Censor;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.Liars;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.lies.Means;
import io.quorate.testkit.simulation.lies.TimerStaller;
import io.quorate.testkit.simulation.world.World;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Carries out each {@link Attack}, by making a replica lie or by opening faulty client sessions. The seed varies the
 * sizes and rates of each attack.
 */
final class Attackers {
    /** Bytes cost eight times their usual time in these runs, so this acts as two mebibytes. */
    private static final int LARGE_BYTES = 256 * 1024;

    private final Simulation simulation;
    private final Stage stage;
    private final World world;
    private final List<FaultySession> sessions = new ArrayList<>();
    private final Set<Integer> crashed = new TreeSet<>();
    private final Map<Attack, Long> begun = new EnumMap<>(Attack.class);
    private List<FaultySession> thieves = List.of();
    private boolean stopped;

    Attackers(Simulation simulation) {
        this.simulation = simulation;
        stage = simulation.stage;
        world = stage.world;
    }

    /** How often each kind of attack has been begun. */
    Map<Attack, Long> begun() {
        return begun;
    }

    /** Returns the replicas that lie or that an attack has crashed. */
    Set<Integer> faultyReplicas() {
        Set<Integer> faulty = new TreeSet<>(stage.traitors);
        faulty.addAll(crashed);
        return faulty;
    }

    /** Begins an attack, whose clients have this identity. It goes on until {@link #stop}. */
    void begin(Attack attack, String identity) {
        world.trace().note("attackers", "begin " + attack + " as " + identity);
        begun.merge(attack, 1L, Long::sum);
        switch (attack) {
            case CENSORING_LEADER ->
                censor(means -> Liars.of(Lie.FALSE_POSITION, means, world.pick(List.of(0.0, 1.0))));
            case STALLED_TIMERS -> {
                censor(TimerStaller::new);
                keepSubmitting(open(identity, 8), 20, this::leader, () -> List.of(Job.COMMAND));
            }
            case BATCH_FETCHES -> question(Lie.BATCH_FETCHES, identity);
            case REPEATED_POSITIONS -> question(Lie.REPEATED_POSITIONS, identity);
            case FUTURE_VOTES -> voteInFutureViews();
            case LEADER_ONLY_BUNDLES -> sendToFew(identity, this::leader);
            case SCATTERED_BUNDLES -> sendToFew(identity, () -> Setup.some(all(), world.spread(3), world.random()));
            case RESULT_FETCHES -> fetchResults(identity);
            case COSTLY_READS -> readCostly(identity);
            case CHECKPOINTS -> askForSnapshots(identity, Operation.CHECKPOINT);
            case AUDITS -> askForSnapshots(identity, Operation.AUDIT);
            case SLOW_COMMANDS -> {
                Job slow = Job.COMMAND.taking(world.random().nextInt(10, 50));
                List<Job> jobs = Collections.nCopies(world.random().nextInt(1, 4), slow);
                keepSubmitting(open(identity, world.random().nextInt(4, 20)), 10, this::all, () -> jobs);
            }
            case LARGE_RESULTS -> overfillResults(identity);
            case OLD_KEY -> floodWithOldKey();
            case FULL_POOL -> overfillPool(identity);
            case PARTIAL_FRAMES -> List.of(identity, identity + "-other").forEach(this::beginFrames);
        }
    }

    /**
     * Prepares {@link Attack#OLD_KEY}: opens sessions with the identity's key, and waits until the administrator has
     * replaced that key.
     */
    void stealKey(String identity) {
        thieves = open(identity, 2);
        simulation.await("the thief has sessions", () -> thieves.stream().allMatch(FaultySession::isIdle));
        Digest stolen = stage.keys.keyOf(identity);
        Administrator.reissue(stage, identity);
        simulation.await("the key is replaced", () -> stage.replacedKeys.contains(stolen));
    }

    /** Stops the faulty clients. A lying replica goes on lying. */
    void stop() {
        stopped = true;
        sessions.forEach(FaultySession::kill);
    }

    private void censor(Function<Means, Liar> disguise) {
        simulation
                .leader()
                .lie(means ->
                        new Liars(List.of(new Censor(means, SimulatedClient.identity(0)), disguise.apply(means))));
    }

    private void question(Lie lie, String identity) {
        anyOtherThan(simulation.leader()).lie(means -> Liars.of(lie, means, 1));
        keepSubmitting(open(identity, 1), 400, this::all, () -> List.of(Job.COMMAND.sized(LARGE_BYTES, 0)));
    }

    private void voteInFutureViews() {
        SimulatedReplica liar = anyOtherThan(simulation.leader());
        liar.lie(means -> Liars.of(Lie.FUTURE_VOTES, means, 1));
        world.schedule().afterMillis(500, () -> {
            simulation.operator().enlist(liar.address(), 100);
            every(100, () -> {
                if (crashed.isEmpty() && simulation.haveMembersChanged()) {
                    // Crash f replicas, so that no quorum can form without the replica that took over the liar's id.
                    while (crashed.size() < stage.quorum().f()) {
                        SimulatedReplica victim = anyOtherThan(liar);
                        crashed.add(victim.address());
                        victim.kill();
                    }
                }
            });
        });
    }

    private void sendToFew(String identity, Supplier<List<Integer>> receivers) {
        Job job = Job.COMMAND.sized(world.random().nextInt(2500, 6000), 0);
        keepSubmitting(open(identity, 60), world.pick(List.of(50, 100)), receivers, () -> List.of(job));
    }

    private void fetchResults(String identity) {
        boolean byRepeating = world.chance(0.3);
        boolean readsNoAnswers = world.chance(0.3);
        for (FaultySession session : open(identity, 4)) {
            every(50, () -> {
                if (session.isIdle() && session.sent() == 0) {
                    session.submit(all(), List.of(Job.COMMAND.sized(0, LARGE_BYTES)));
                } else if (session.isIdle()) {
                    if (readsNoAnswers) {
                        session.stopReading();
                    }
                    session.flood(
                            10,
                            replica -> byRepeating
                                    ? new ClientMessage.Submit(session.repetition(), replica, true)
                                    : session.askAgain());
                }
            });
        }
    }

    private void readCostly(String identity) {
        Job job = Job.READ.sized(0, world.spread(16_000)).taking(world.random().nextInt(5, 30));
        for (FaultySession session : open(identity, 4)) {
            every(50, () -> session.flood(4, replica -> session.read(replica, job)));
        }
    }

    private void floodWithOldKey() {
        Job job = Job.READ.sized(world.pick(List.of(0, LARGE_BYTES)), 0);
        for (FaultySession thief : thieves) {
            Message read = thief.read(0, job);
            every(50, () -> thief.flood(8, replica -> read));
        }
    }

    private void askForSnapshots(String identity, Operation operation) {
        List<FaultySession> holders = open(identity, 7);
        every(
                100,
                () -> holders.stream()
                        .filter(session -> session.isIdle() && session.sent() == 0)
                        .forEach(session -> session.submit(all(), List.of(Job.COMMAND.sized(0, LARGE_BYTES)))));
        List<FaultySession> askers = new ArrayList<>();
        boolean severalIdentities = world.random().nextBoolean();
        for (int i = 0; i < 4; i++) {
            askers.addAll(open(severalIdentities ? identity + "-" + i : identity, 1));
        }
        keepSubmitting(askers, 10, this::all, () -> List.of(Job.of(operation)));
    }

    private void overfillResults(String identity) {
        List<FaultySession> many = open(identity, 10);
        boolean acknowledges = world.random().nextBoolean();
        every(
                1500,
                () -> many.stream().filter(FaultySession::isIdle).forEach(session -> {
                    if (acknowledges) {
                        session.acknowledge();
                    }
                    session.submit(all(), List.of(Job.COMMAND.sized(0, LARGE_BYTES)));
                }));
    }

    private void overfillPool(String identity) {
        int bytes = world.pick(List.of(LARGE_BYTES / 4, LARGE_BYTES));
        for (FaultySession session : open(identity, 56)) {
            List<Requests> made = new ArrayList<>();
            every(world.random().nextInt(1000, 4000), () -> {
                if (session.isIdle() && made.isEmpty()) {
                    made.add(session.unorderable(List.of(Job.COMMAND.sized(bytes, 0))));
                }
                made.forEach(bundle -> session.flood(1, replica -> new ClientMessage.Submit(bundle, replica, false)));
            });
        }
    }

    /**
     * Begins frames that never end. Each is half as long as the one before, so that together they leave no room in the
     * receive pool for a correct client's frame.
     */
    private void beginFrames(String identity) {
        for (int bytes = Limits.frameBytes(Setup.MAX_REQUEST_BYTES); bytes > 4096; bytes /= 2) {
            int length = bytes;
            open(identity, 1).forEach(session -> every(200, () -> session.beginFrames(length)));
        }
    }

    /** Sends one bundle at each interval. The idle sessions take turns, so that no single session looks costly. */
    private void keepSubmitting(
            List<FaultySession> senders, int millis, Supplier<List<Integer>> receivers, Supplier<List<Job>> jobs) {
        List<FaultySession> turns = new ArrayList<>(senders);
        every(
                millis,
                () -> turns.stream().filter(FaultySession::isIdle).findFirst().ifPresent(session -> {
                    turns.remove(session);
                    turns.add(session);
                    session.acknowledge();
                    session.submit(receivers.get(), jobs.get());
                }));
    }

    private List<FaultySession> open(String identity, int count) {
        List<FaultySession> opened = Stream.generate(() -> new FaultySession(stage, identity))
                .limit(count)
                .toList();
        sessions.addAll(opened);
        return opened;
    }

    private void every(int millis, Runnable action) {
        world.schedule().afterMillis(millis, () -> {
            if (!stopped) {
                action.run();
                every(millis, action);
            }
        });
    }

    private SimulatedReplica anyOtherThan(SimulatedReplica spared) {
        return world.pick(simulation.replicas().stream()
                .filter(replica -> !replica.equals(spared))
                .toList());
    }

    private List<Integer> leader() {
        return List.of(stage.leaders.leader());
    }

    private List<Integer> all() {
        return stage.views.current().ids();
    }
}
