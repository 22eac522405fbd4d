package io.quorate.testkit.simulation;

import io.quorate.SessionExpiredException;
import io.quorate.host.CountedEvent;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.Decision;
import io.quorate.testkit.simulation.check.HealthChecks;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.LyingClient;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.BackgroundFaults;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.NetworkRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The last phase of a simulated run, which checks liveness. It ends the injected faults, and then requires that the
 * correct replicas converge, that every call finishes, that new calls succeed, and that an idle cluster goes quiet.
 * Lying replicas go on lying throughout.
 *
 * <p>It also makes the checks that need the final state: that the calls are linearizable, and that every checkpoint
 * lies on the surviving history.
 */
public final class RecoveryCheck {
    private static final int POLL_MILLIS = 100;
    private static final int UNSEAT_MILLIS = 400;
    /**
     * Longer than any stall that began before the faults were ended, and than any timer that such a stall left running.
     */
    private static final int SETTLE_MILLIS = 5000;

    private static final int QUIET_MILLIS = 5000;

    /**
     * How long an idle cluster gets to fire a timer. It is far longer than a command stays parked, and shorter than the
     * interval of an idle cluster's own batches, which would fire the timer anyway.
     */
    private static final int TIMER_MILLIS = 19_000;

    private static final int PIN_MILLIS = 125_000;
    private static final int PERIODS = 24;
    /**
     * The log's overhead for one instance, besides its requests. The next constant is a checkpoint's overhead, besides
     * the service's state.
     */
    private static final int INSTANCE_BYTES = 1500;

    private static final int PREAMBLE_BYTES = 8192;

    private final Simulation simulation;
    private final SimulationContext context;

    public RecoveryCheck(Simulation simulation) {
        this.simulation = simulation;
        context = simulation.context;
    }

    /**
     * Ends the faults of all but f replicas, which stay down, stay cut off or go on lying, and requires that the rest
     * serve a new client.
     */
    public void verifyWithoutSome() {
        if (!simulation.isOperatorDone()) {
            // A membership change is under way, and the next view may tolerate fewer faults.
            return;
        }
        List<SimulatedReplica> listed = simulation.replicas().stream()
                .filter(SimulatedReplica::isListed)
                .toList();
        List<SimulatedReplica> faulty = new ArrayList<>(
                listed.stream().filter(SimulatedReplica::countsTowardF).toList());
        while (faulty.size() < context.quorum().f()) {
            faulty.add(context.world.pick(
                    listed.stream().filter(other -> !faulty.contains(other)).toList()));
        }
        if (faulty.size() > context.quorum().f()) {
            // More than f still count as faulty, because some have yet to start for the first time.
            return;
        }
        heal();
        for (SimulatedReplica replica : faulty) {
            if (replica.isLying() && context.world.chance(0.7)) {
                continue;
            }
            if (context.world.random().nextBoolean()) {
                replica.whenStopped(() -> {});
                replica.kill();
            } else {
                context.world.trace().note("network", "cuts off " + NetworkParty.name(replica.address()));
                context.network.drop(sent -> sent.touches(replica.address()));
            }
        }
        probe(simulation.newClient());
    }

    /** Ends the faults, tries to make a lying replica the leader, and requires that every identity is still served. */
    public void verifyUnderLyingLeader() {
        healAndConverge();
        for (int tries = 2 * context.quorum().n();
                tries > 0 && !simulation.leader().hasLiedAboutOrdering();
                tries--) {
            simulation.unseatCorrectLeader();
            simulation.run(UNSEAT_MILLIS);
        }
        for (int i = 0; i < SimulatedClient.IDENTITIES; i++) {
            SimulatedClient client = simulation.newClient();
            probe(client);
            client.close();
        }
    }

    /** Ends the faults, and applies every check of progress and of the final state. */
    void verify() {
        healAndConverge();
        simulation.await(
                "every call has finished", () -> simulation.users().stream().allMatch(SimulatedClient::isIdle));
        probe(simulation.newClient());
        Decision fresh =
                context.decisions.after(context.decisions.highest() - 1).get(0);
        HealthChecks.date(fresh.batch().header(), context.wallMillis()).ifPresent(simulation::fail);
        simulation.users().forEach(this::probe);
        converge();
        simulation.run(SETTLE_MILLIS);
        // Only a cluster without faulty parties must go quiet, and not one with a service under test, whose timers may
        // never end.
        if (context.orderingLiars.isEmpty() && simulation.lyingClients().isEmpty() && context.setup.tested == null) {
            watchIdle();
            awaitTimer();
        } else {
            watchLeaders();
        }
        converge();
        long state = simulation.correct().get(0).running().service.state();
        context.calls.verify(state);
        context.checkpoints.verify(state);
        context.world.schedule().verify();
    }

    /**
     * Checks that old log segments and checkpoints are deleted. It waits until no state transfer can still pin them,
     * writes many checkpoint periods' worth of commands, and then measures each disk.
     */
    public void verifyDiskUse() {
        List.copyOf(simulation.users()).forEach(SimulatedClient::close);
        simulation.lyingClients().forEach(LyingClient::kill);
        simulation.replicas().forEach(SimulatedReplica::stopLying);
        simulation.run(PIN_MILLIS);
        SimulatedClient client = simulation.newClient();
        long requests = context.setup.checkpointing.periodRequests();
        CallSpec spec = CallSpec.COMMAND.sized(context.setup.segmentBytes / 4, 0);
        client.keepCalling(spec, 0).awaitMore((int) (PERIODS * requests));
        client.close();
        converge();
        simulation.run(SETTLE_MILLIS);
        long periodBytes = requests * (spec.requestBytes() + INSTANCE_BYTES);
        for (SimulatedReplica machine : simulation.correct()) {
            long checkpointBytes = (long) context.setup.stateBytes + PREAMBLE_BYTES;
            HealthChecks.disk(
                            machine.address(),
                            machine.diskBytes(),
                            periodBytes,
                            checkpointBytes,
                            context.setup.segmentBytes)
                    .ifPresent(simulation::fail);
        }
    }

    public void healAndConverge() {
        heal();
        if (simulation.correct().stream().anyMatch(SimulatedReplica::hadStatePlanted)) {
            // A replica finds out that its state is wrong only when it compares results, so there must be some.
            probe(simulation.newClient());
        }
        converge();
    }

    /**
     * Waits until followers have stopped forwarding. A client that has exited may have left bundles with one follower,
     * which forwards one of them after each timeout.
     */
    private void awaitLeftovers() {
        long forwarded = -1;
        for (int round = 0;
                round < ProtocolLimits.UNACKNOWLEDGED_BUNDLES && forwarded < simulation.times(CountedEvent.FORWARDED);
                round++) {
            forwarded = simulation.times(CountedEvent.FORWARDED);
            simulation.run(2 * context.setup.timeoutMillis);
        }
    }

    /**
     * Waits until the log holds the heap size of each correct replica. One that restarted with another heap may wait
     * some seconds before it announces that.
     */
    private void awaitAnnouncements() {
        long deadline = simulation.nowMillis() + SimulatedClient.PATIENCE_MILLIS;
        for (SimulatedReplica machine : simulation.correct()) {
            long heapBytes = (long) machine.heapMebibytes() * ProtocolLimits.MIB;
            while (context.announcedHeaps.getOrDefault(machine.address(), 0L) != heapBytes) {
                if (simulation.nowMillis() > deadline) {
                    simulation.fail("The heap of replica " + machine.address() + " never reaches the log");
                }
                simulation.run(POLL_MILLIS);
            }
        }
    }

    private void heal() {
        context.world.trace().note("cluster", "is healed");
        context.world.backgroundFaults(BackgroundFaults.CALM);
        context.network.heal();
        context.onInstalled = machine -> {};
        for (SimulatedReplica machine : simulation.replicas()) {
            machine.repairDisk();
            machine.whenStopped(() -> {
                machine.repairDisk();
                machine.start();
            });
            machine.start();
        }
    }

    /**
     * Requires that a command and a read of this client succeed. Each may fail once because the session expired while
     * the client was cut off.
     */
    private void probe(SimulatedClient user) {
        for (CallSpec spec : List.of(CallSpec.COMMAND, CallSpec.READ)) {
            CallOutcome outcome = user.call(spec);
            if (outcome.failure() instanceof SessionExpiredException) {
                outcome = user.call(spec);
            }
            if (!outcome.succeeded()) {
                simulation.fail("After healing, a call of " + NetworkParty.name(user.address()) + " ended with "
                        + outcome.failure());
            }
        }
    }

    private void converge() {
        long deadline = simulation.nowMillis() + SimulatedClient.PATIENCE_MILLIS;
        for (Optional<String> problem = divergence(); problem.isPresent(); problem = divergence()) {
            if (simulation.nowMillis() > deadline) {
                simulation.fail("The healed cluster does not converge. " + problem.get());
            }
            simulation.run(POLL_MILLIS);
        }
    }

    private Optional<String> divergence() {
        if (!simulation.isOperatorDone()) {
            return Optional.of("The operator's change is not decided");
        }
        for (SimulatedReplica machine : simulation.replicas()) {
            // A removed replica must stop, unless no member that it knows of is left to tell it of its removal.
            if (!machine.isListed()
                    && !machine.misleads()
                    && simulation.correct().stream()
                            .anyMatch(other -> machine.remembered().lists(other.entry()))) {
                return Optional.of("Replica " + machine.address() + " has been removed, and does not stop");
            }
        }
        List<HealthChecks.Sample> samples = new ArrayList<>();
        for (SimulatedReplica machine : simulation.correct()) {
            if (!machine.isRunning()) {
                return Optional.of("Replica " + machine.address() + " is down");
            }
            samples.add(new HealthChecks.Sample(
                    machine.address(),
                    machine.status(),
                    machine.running().service.state()));
        }
        return HealthChecks.convergence(samples, context.decisions.highest());
    }

    /**
     * Checks that a timer fires in an idle cluster. All other clients are closed first, so that only the timer itself
     * can cause the batch that fires it.
     */
    private void awaitTimer() {
        List.copyOf(simulation.users()).forEach(SimulatedClient::close);
        SimulatedClient client = simulation.newClient();
        // The new client may have to search for the members first, which must not count against the timer.
        probe(client);
        int parked = context.stateTree.parkedCalls();
        long noticed = context.stateTree.lastNoticeMillis();
        CallOutcome outcome = client.submit(CallSpec.COMMAND.ending(CallSpec.Ending.PARKS));
        context.world
                .schedule()
                .runUntil(() -> outcome.isDone() || context.stateTree.parkedCalls() > parked, TIMER_MILLIS);
        // A client with a parked command sends keep-alives every few seconds, and their batches would fire the timer.
        NetworkRule muted = context.network.hold(sent -> sent.from() == client.address());
        boolean fired = context.world
                .schedule()
                .runUntil(() -> outcome.isDone() || context.stateTree.lastNoticeMillis() != noticed, TIMER_MILLIS);
        muted.lift();
        if (!fired || !context.world.schedule().runUntil(outcome::isDone, TIMER_MILLIS)) {
            simulation.fail("A timer does not fire in the idle cluster");
        }
    }

    /**
     * Checks that correct leaders stay in place. Faulty parties can keep a cluster busy, so this replaces the check
     * that it goes quiet.
     */
    private void watchLeaders() {
        context.world.trace().note("cluster", "should now keep its correct leaders");
        context.leaders.watch();
        simulation.run(QUIET_MILLIS);
        context.leaders.tooManyDeposed(context.orderingLiars).ifPresent(simulation::fail);
    }

    private void watchIdle() {
        awaitLeftovers();
        awaitAnnouncements();
        for (int excuses = context.quorum().f(); ; excuses--) {
            long accusations = simulation.times(CountedEvent.SLOW_LEADER);
            context.leaders.watch();
            Optional<String> activity = idleActivity();
            if (activity.isEmpty()) {
                return;
            }
            simulation.run(SETTLE_MILLIS);
            // Keep-alives can reveal that a leader is slow because it is far from the others. Replacing such a leader
            // is intended, so up to f such changes are excused.
            if (excuses == 0
                    || simulation.times(CountedEvent.SLOW_LEADER) == accusations
                    || !context.leaders.deposedOnlyRemote(context.setup.sites)) {
                simulation.fail(activity.get());
            }
        }
    }

    private Optional<String> idleActivity() {
        context.world.trace().note("cluster", "should now be quiet");
        long decided;
        long regencies = simulation.times(CountedEvent.NEW_REGENCY);
        long noticed;
        // A killed client's session expires, which takes a batch. So watch again if the service got a notice meanwhile.
        do {
            decided = context.decisions.highest();
            noticed = context.stateTree.lastNoticeMillis();
            simulation.run(QUIET_MILLIS);
        } while (noticed != context.stateTree.lastNoticeMillis());
        return HealthChecks.quiet(
                context.decisions.after(decided),
                simulation.times(CountedEvent.NEW_REGENCY) - regencies,
                (double) QUIET_MILLIS / context.setup.sessionTimeoutMillis);
    }
}
