package io.quorate.testkit.simulation;

import static java.util.Objects.requireNonNull;

import io.quorate.host.Event;
import io.quorate.membership.View;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.Party;
import io.quorate.testkit.simulation.world.Rule;
import io.quorate.testkit.simulation.world.Trace;
import io.quorate.testkit.simulation.world.Wires;
import io.quorate.testkit.simulation.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A whole cluster and its clients in simulated time, for a test to script. The replicas, clients and logs are the
 * production code, and all of it runs on the caller's thread.
 *
 * <p>Time passes only in {@link #run}, {@link #await}, {@link #finish} and calls that wait. Any of them throws a
 * {@link Violation} as soon as a checker finds a broken invariant.
 */
public final class Simulation {
    private static final int INSPECTION_MILLIS = 4000;

    final Stage stage;
    private final List<RogueClient> rogues = new ArrayList<>();
    private final List<SimulatedClient> users = new ArrayList<>();
    private @Nullable Operator operator;

    /** Makes a cluster whose replicas are formatted and not yet started. Its trace is recorded. */
    public Simulation(long seed, Setup setup) {
        this(setup, new World(seed, true));
    }

    Simulation(Setup setup, World world) {
        stage = new Stage(setup, world);
        world.trace().note("cluster", setup.toString());
        stage.keys.founders().forEach(stage::install);
        inspectQueues();
    }

    /** Starts every replica, and waits until all vote. */
    public Simulation startAll() {
        replicas().forEach(SimulatedReplica::start);
        await("every replica votes", () -> replicas().stream().noneMatch(SimulatedReplica::countsTowardF));
        return this;
    }

    public SimulatedReplica replica(int id) {
        return requireNonNull(stage.machines.get(id), "No replica has this id");
    }

    /** Returns the replicas, without those that have stopped for good after their removal. */
    public List<SimulatedReplica> replicas() {
        return stage.machines.values().stream()
                .filter(machine -> !machine.isRetired())
                .toList();
    }

    public Operator operator() {
        if (operator == null) {
            operator = new Operator(stage);
        }
        return operator;
    }

    /** The newest view that any replica has decided. */
    public View view() {
        return stage.views.current();
    }

    /** Waits until the operator is done, and every replica of the view votes in it. */
    public void awaitMembers() {
        await("the members have changed", this::haveMembersChanged);
    }

    boolean haveMembersChanged() {
        return isOperatorDone()
                && view().learners().isEmpty()
                && view().ids().stream()
                        .map(this::replica)
                        .allMatch(machine -> machine.isListed()
                                && machine.isVoting()
                                && machine.status().view() == view().number());
    }

    boolean isOperatorDone() {
        return operator == null || operator.isDone();
    }

    public SimulatedClient newClient() {
        SimulatedClient user = new SimulatedClient(stage, stage.newAddress(SimulatedClient.identity(users.size())));
        users.add(user);
        stage.wires.add(user);
        user.start();
        return user;
    }

    /** Adds a faulty client, which does nothing until it is told to. */
    public RogueClient newRogue() {
        RogueClient rogue = new RogueClient(stage);
        rogues.add(rogue);
        return rogue;
    }

    /** Returns the network, through which a test drops or holds messages and breaks links. */
    public Wires network() {
        return stage.wires;
    }

    /** Silently drops everything between this replica and the others. Clients still reach it. */
    public Rule isolate(int id) {
        stage.world.trace().note("network", "isolates " + Party.name(id));
        return network().drop(sent -> sent.touches(id) && sent.from() >= 0 && sent.to() >= 0);
    }

    public void run(long millis) {
        stage.world.schedule().run(millis);
    }

    /** Lets time pass until the condition holds, and fails if it takes longer than a healthy cluster ever does. */
    public void await(String what, BooleanSupplier condition) {
        if (!stage.world.schedule().runUntil(condition, SimulatedClient.PATIENCE_MILLIS)) {
            fail("Waited in vain until " + what);
        }
    }

    public long nowMillis() {
        return stage.world.schedule().millis();
    }

    /** How often the event has happened, on all replicas together. */
    public long times(Event event) {
        return stage.events.getOrDefault(event, 0L);
    }

    /** How often the lie has been told. */
    public long times(Lie lie) {
        return stage.lies.getOrDefault(lie, 0L);
    }

    /** How many commands and notices the replica's service has in its state, or -1 if none lead to that state. */
    public int commandsIn(int id) {
        return stage.histories.length(replica(id).running().service.state());
    }

    public Trace trace() {
        return stage.world.trace();
    }

    /** Ends every fault except lying, and checks all of the cluster's guarantees of progress and safety. */
    public void finish() {
        new Aftermath(this).verify();
    }

    List<SimulatedClient> users() {
        return users.stream().filter(user -> !user.isLeaving()).toList();
    }

    List<RogueClient> rogues() {
        return rogues.stream().filter(RogueClient::isRunning).toList();
    }

    /**
     * Returns the replicas of the current view that never lied about ordering. Nothing is guaranteed about the others.
     */
    List<SimulatedReplica> correct() {
        return replicas().stream()
                .filter(machine -> machine.isListed() && !machine.isTraitor())
                .toList();
    }

    SimulatedReplica leader() {
        return replica(stage.leaders.leader());
    }

    /** Breaks the leader's connections to provoke a leader change, unless the leader is a liar. */
    void unseatCorrectLeader() {
        int leader = leader().address();
        if (!leader().isTraitor()) {
            stage.ids().stream()
                    .filter(id -> id != leader)
                    .forEach(id -> network().reset(id, leader));
        }
    }

    /** Whether this replica may lose its votes, diverge or lie without there being more than f that do. */
    boolean hasRoomForFaultOf(SimulatedReplica victim) {
        return stage.budget.hasRoomFor(victim);
    }

    private void inspectQueues() {
        correct().stream()
                .filter(SimulatedReplica::isRunning)
                .forEach(machine -> machine.running().inspectQueues());
        users().forEach(SimulatedClient::inspectQueues);
        stage.world.schedule().afterMillis(INSPECTION_MILLIS, this::inspectQueues);
    }

    void fail(String reason) {
        for (SimulatedReplica machine : replicas()) {
            trace().note(
                            Party.name(machine.address()),
                            machine.isRunning() ? machine.status().toString() : "is down");
        }
        stage.world.fail(reason);
        stage.world.schedule().verify();
    }
}
