package io.quorate.testkit.simulation.attacks;

import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.clients.AdministratorOrderCall;
import io.quorate.testkit.simulation.clients.AttackerSession;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.lies.strategies.CensoringLiar;
import io.quorate.testkit.simulation.lies.strategies.CombinedLiar;
import io.quorate.testkit.simulation.lies.strategies.TimerStaller;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.SimulatedWorld;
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
 * Carries out each {@link SimulatedAttack}, by making a replica lie or by opening faulty client sessions. The seed varies the
 * sizes and rates of each attack.
 */
final class SimulatedAttackers {
    /** Bytes cost eight times their usual time in these runs, so this acts as two mebibytes. */
    private static final int LARGE_BYTES = 256 * 1024;

    private final Simulation simulation;
    private final SimulationContext context;
    private final SimulatedWorld world;
    private final List<AttackerSession> sessions = new ArrayList<>();
    private final Set<Integer> crashed = new TreeSet<>();
    private final Map<SimulatedAttack, Long> begun = new EnumMap<>(SimulatedAttack.class);
    private List<AttackerSession> thieves = List.of();
    private boolean stopped;

    SimulatedAttackers(Simulation simulation) {
        this.simulation = simulation;
        context = simulation.context;
        world = context.world;
    }

    /** How often each kind of attack has been begun. */
    Map<SimulatedAttack, Long> begun() {
        return begun;
    }

    /** Returns the replicas that lie or that an attack has crashed. */
    Set<Integer> faultyReplicas() {
        Set<Integer> faulty = new TreeSet<>(context.orderingLiars);
        faulty.addAll(crashed);
        return faulty;
    }

    /** Begins an attack, whose clients have this identity. It goes on until {@link #stop}. */
    void begin(SimulatedAttack attack, String identity) {
        world.trace().note("attackers", "begin " + attack + " as " + identity);
        begun.merge(attack, 1L, Long::sum);
        switch (attack) {
            case CENSORING_LEADER ->
                censor(tools -> CombinedLiar.of(Lie.FALSE_POSITION, tools, world.pick(List.of(0.0, 1.0))));
            case STALLED_TIMERS -> {
                censor(TimerStaller::new);
                keepSubmitting(open(identity, 8), 20, this::leader, () -> List.of(CallSpec.COMMAND));
            }
            case BATCH_FETCHES -> question(Lie.BATCH_FETCHES, identity);
            case REPEATED_POSITIONS -> question(Lie.REPEATED_POSITIONS, identity);
            case FUTURE_VOTES -> voteInFutureViews();
            case LEADER_ONLY_BUNDLES -> sendToFew(identity, this::leader);
            case SCATTERED_BUNDLES ->
                sendToFew(identity, () -> SimulationSetup.some(all(), world.spread(3), world.random()));
            case RESULT_FETCHES -> fetchResults(identity);
            case COSTLY_READS -> readCostly(identity);
            case CHECKPOINTS -> askForSnapshots(identity, RequestKind.CHECKPOINT);
            case AUDITS -> askForSnapshots(identity, RequestKind.AUDIT);
            case SLOW_COMMANDS -> {
                CallSpec slow = CallSpec.COMMAND.taking(world.random().nextInt(10, 50));
                List<CallSpec> jobs = Collections.nCopies(world.random().nextInt(1, 4), slow);
                keepSubmitting(open(identity, world.random().nextInt(4, 20)), 10, this::all, () -> jobs);
            }
            case LARGE_RESULTS -> overfillResults(identity);
            case OLD_KEY -> floodWithOldKey();
            case FULL_POOL -> overfillPool(identity);
            case PARTIAL_FRAMES -> List.of(identity, identity + "-other").forEach(this::beginFrames);
        }
    }

    /**
     * Prepares {@link SimulatedAttack#OLD_KEY}: opens sessions with the identity's key, and waits until the administrator has
     * replaced that key.
     */
    void stealKey(String identity) {
        thieves = open(identity, 2);
        simulation.await("the thief has sessions", () -> thieves.stream().allMatch(AttackerSession::isIdle));
        Digest stolen = context.keys.keyOf(identity);
        AdministratorOrderCall.reissue(context, identity);
        simulation.await("the key is replaced", () -> context.replacedKeys.contains(stolen));
    }

    /** Stops the faulty clients. A lying replica goes on lying. */
    void stop() {
        stopped = true;
        sessions.forEach(AttackerSession::kill);
    }

    private void censor(Function<LiarTools, Liar> disguise) {
        simulation
                .leader()
                .lie(tools -> new CombinedLiar(
                        List.of(new CensoringLiar(tools, SimulatedClient.identity(0)), disguise.apply(tools))));
    }

    private void question(Lie lie, String identity) {
        anyOtherThan(simulation.leader()).lie(tools -> CombinedLiar.of(lie, tools, 1));
        keepSubmitting(open(identity, 1), 400, this::all, () -> List.of(CallSpec.COMMAND.sized(LARGE_BYTES, 0)));
    }

    private void voteInFutureViews() {
        SimulatedReplica liar = anyOtherThan(simulation.leader());
        liar.lie(tools -> CombinedLiar.of(Lie.FUTURE_VOTES, tools, 1));
        world.schedule().afterMillis(500, () -> {
            simulation.operator().enlist(liar.address(), 100);
            every(100, () -> {
                if (crashed.isEmpty() && simulation.haveMembersChanged()) {
                    // Crash f replicas, so that no quorum can form without the replica that took over the liar's id.
                    while (crashed.size() < context.quorum().f()) {
                        SimulatedReplica victim = anyOtherThan(liar);
                        crashed.add(victim.address());
                        victim.kill();
                    }
                }
            });
        });
    }

    private void sendToFew(String identity, Supplier<List<Integer>> receivers) {
        CallSpec spec = CallSpec.COMMAND.sized(world.random().nextInt(2500, 6000), 0);
        keepSubmitting(open(identity, 60), world.pick(List.of(50, 100)), receivers, () -> List.of(spec));
    }

    private void fetchResults(String identity) {
        boolean byRepeating = world.chance(0.3);
        boolean readsNoAnswers = world.chance(0.3);
        for (AttackerSession session : open(identity, 4)) {
            every(50, () -> {
                if (session.isIdle() && session.sent() == 0) {
                    session.submit(all(), List.of(CallSpec.COMMAND.sized(0, LARGE_BYTES)));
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
        CallSpec spec = CallSpec.READ
                .sized(0, world.spread(16_000))
                .taking(world.random().nextInt(5, 30));
        for (AttackerSession session : open(identity, 4)) {
            every(50, () -> session.flood(4, replica -> session.read(replica, spec)));
        }
    }

    private void floodWithOldKey() {
        CallSpec spec = CallSpec.READ.sized(world.pick(List.of(0, LARGE_BYTES)), 0);
        for (AttackerSession thief : thieves) {
            Message read = thief.read(0, spec);
            every(50, () -> thief.flood(8, replica -> read));
        }
    }

    private void askForSnapshots(String identity, RequestKind operation) {
        List<AttackerSession> holders = open(identity, 7);
        every(
                100,
                () -> holders.stream()
                        .filter(session -> session.isIdle() && session.sent() == 0)
                        .forEach(session -> session.submit(all(), List.of(CallSpec.COMMAND.sized(0, LARGE_BYTES)))));
        List<AttackerSession> askers = new ArrayList<>();
        boolean severalIdentities = world.random().nextBoolean();
        for (int i = 0; i < 4; i++) {
            askers.addAll(open(severalIdentities ? identity + "-" + i : identity, 1));
        }
        keepSubmitting(askers, 10, this::all, () -> List.of(CallSpec.of(operation)));
    }

    private void overfillResults(String identity) {
        List<AttackerSession> many = open(identity, 10);
        boolean acknowledges = world.random().nextBoolean();
        every(
                1500,
                () -> many.stream().filter(AttackerSession::isIdle).forEach(session -> {
                    if (acknowledges) {
                        session.acknowledge();
                    }
                    session.submit(all(), List.of(CallSpec.COMMAND.sized(0, LARGE_BYTES)));
                }));
    }

    private void overfillPool(String identity) {
        int bytes = world.pick(List.of(LARGE_BYTES / 4, LARGE_BYTES));
        for (AttackerSession session : open(identity, 56)) {
            List<RequestBundle> made = new ArrayList<>();
            every(world.random().nextInt(1000, 4000), () -> {
                if (session.isIdle() && made.isEmpty()) {
                    made.add(session.unorderable(List.of(CallSpec.COMMAND.sized(bytes, 0))));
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
        for (int bytes = ProtocolLimits.frameBytes(SimulationSetup.MAX_REQUEST_BYTES); bytes > 4096; bytes /= 2) {
            int length = bytes;
            open(identity, 1).forEach(session -> every(200, () -> session.beginFrames(length)));
        }
    }

    /** Sends one bundle at each interval. The idle sessions take turns, so that no single session looks costly. */
    private void keepSubmitting(
            List<AttackerSession> senders,
            int millis,
            Supplier<List<Integer>> receivers,
            Supplier<List<CallSpec>> jobs) {
        List<AttackerSession> turns = new ArrayList<>(senders);
        every(
                millis,
                () -> turns.stream().filter(AttackerSession::isIdle).findFirst().ifPresent(session -> {
                    turns.remove(session);
                    turns.add(session);
                    session.acknowledge();
                    session.submit(receivers.get(), jobs.get());
                }));
    }

    private List<AttackerSession> open(String identity, int count) {
        List<AttackerSession> opened = Stream.generate(() -> new AttackerSession(context, identity))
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
        return List.of(context.leaders.leader());
    }

    private List<Integer> all() {
        return context.views.current().ids();
    }
}
