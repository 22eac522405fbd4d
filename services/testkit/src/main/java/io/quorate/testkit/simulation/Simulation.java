package io.quorate.testkit.simulation;

import static java.util.Objects.requireNonNull;

import io.quorate.host.CountedEvent;
import io.quorate.membership.View;
import io.quorate.testkit.simulation.clients.LyingClient;
import io.quorate.testkit.simulation.clients.MembershipOperator;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.NetworkRule;
import io.quorate.testkit.simulation.world.SimulatedNetwork;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import io.quorate.testkit.simulation.world.SimulationTrace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A whole cluster and its clients in simulated time, for a test to script. The replicas, clients and logs are the
 * production code, and all of it runs on the caller's thread.
 *
 * <p>Time passes only in {@link #run}, {@link #await}, {@link #finish} and calls that wait. Any of them throws a
 * {@code InvariantViolation} as soon as a checker finds a broken invariant.
 */
public final class Simulation {
    private static final int INSPECTION_MILLIS = 4000;

    public final SimulationContext context;
    private final List<LyingClient> lyingClients = new ArrayList<>();
    private final List<SimulatedClient> users = new ArrayList<>();
    private @Nullable MembershipOperator operator;

    /** Makes a cluster whose replicas are formatted and not yet started. Its trace is recorded. */
    public Simulation(long seed, SimulationSetup setup) {
        this(setup, new SimulatedWorld(seed, true));
    }

    public Simulation(SimulationSetup setup, SimulatedWorld world) {
        context = new SimulationContext(setup, world);
        world.trace().note("cluster", setup.toString());
        context.keys.founders().forEach(context::install);
        inspectQueues();
    }

    /** Starts every replica, and waits until all vote. */
    public Simulation startAll() {
        replicas().forEach(SimulatedReplica::start);
        await("every replica votes", () -> replicas().stream().noneMatch(SimulatedReplica::countsTowardF));
        return this;
    }

    public SimulatedReplica replica(int id) {
        return requireNonNull(context.machines.get(id), "No replica has this id");
    }

    /** Returns the replicas, without those that have stopped for good after their removal. */
    public List<SimulatedReplica> replicas() {
        return context.machines.values().stream()
                .filter(machine -> !machine.isRetired())
                .toList();
    }

    public MembershipOperator operator() {
        if (operator == null) {
            operator = new MembershipOperator(context);
        }
        return operator;
    }

    /** The newest view that any replica has decided. */
    public View view() {
        return context.views.current();
    }

    /** Waits until the operator is done, and every replica of the view votes in it. */
    public void awaitMembers() {
        await("the members have changed", this::haveMembersChanged);
    }

    public boolean haveMembersChanged() {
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
        SimulatedClient user = new SimulatedClient(context, context.newAddress(SimulatedClient.identity(users.size())));
        users.add(user);
        context.network.add(user);
        user.start();
        return user;
    }

    /** Adds a faulty client, which does nothing until it is told to. */
    public LyingClient newLyingClient() {
        LyingClient client = new LyingClient(context);
        lyingClients.add(client);
        return client;
    }

    /** Returns the network, through which a test drops or holds messages and breaks links. */
    public SimulatedNetwork network() {
        return context.network;
    }

    /** Silently drops everything between this replica and the others. Clients still reach it. */
    public NetworkRule isolate(int id) {
        context.world.trace().note("network", "isolates " + NetworkParty.name(id));
        return network().drop(sent -> sent.touches(id) && sent.from() >= 0 && sent.to() >= 0);
    }

    public void run(long millis) {
        context.world.schedule().run(millis);
    }

    /** Lets time pass until the condition holds, and fails if it takes longer than a healthy cluster ever does. */
    public void await(String what, BooleanSupplier condition) {
        if (!context.world.schedule().runUntil(condition, SimulatedClient.PATIENCE_MILLIS)) {
            fail("Waited in vain until " + what);
        }
    }

    public long nowMillis() {
        return context.world.schedule().millis();
    }

    /** How often the event has happened, on all replicas together. */
    public long times(CountedEvent event) {
        return context.events.getOrDefault(event, 0L);
    }

    /** How often the lie has been told. */
    public long times(Lie lie) {
        return context.lies.getOrDefault(lie, 0L);
    }

    /** How many commands and notices the replica's service has in its state, or -1 if none lead to that state. */
    public int commandsIn(int id) {
        return context.stateTree.length(replica(id).running().service.state());
    }

    public SimulationTrace trace() {
        return context.world.trace();
    }

    /** Ends every fault except lying, and checks all of the cluster's guarantees of progress and safety. */
    public void finish() {
        new RecoveryCheck(this).verify();
    }

    public List<SimulatedClient> users() {
        return users.stream().filter(user -> !user.isLeaving()).toList();
    }

    public List<LyingClient> lyingClients() {
        return lyingClients.stream().filter(LyingClient::isRunning).toList();
    }

    /**
     * Returns the replicas of the current view that never lied about ordering. Nothing is guaranteed about the others.
     */
    public List<SimulatedReplica> correct() {
        return replicas().stream()
                .filter(machine -> machine.isListed() && !machine.hasLiedAboutOrdering())
                .toList();
    }

    public SimulatedReplica leader() {
        return replica(context.leaders.leader());
    }

    /** Breaks the leader's connections to provoke a leader change, unless the leader is a liar. */
    public void unseatCorrectLeader() {
        int leader = leader().address();
        if (!leader().hasLiedAboutOrdering()) {
            context.ids().stream()
                    .filter(id -> id != leader)
                    .forEach(id -> network().reset(id, leader));
        }
    }

    /** Whether this replica may lose its votes, diverge or lie without there being more than f that do. */
    public boolean hasRoomForFaultOf(SimulatedReplica victim) {
        return context.budget.hasRoomFor(victim);
    }

    private void inspectQueues() {
        correct().stream()
                .filter(SimulatedReplica::isRunning)
                .forEach(machine -> machine.running().inspectQueues());
        users().forEach(SimulatedClient::inspectQueues);
        context.world.schedule().afterMillis(INSPECTION_MILLIS, this::inspectQueues);
    }

    public void fail(String reason) {
        for (SimulatedReplica machine : replicas()) {
            trace().note(
                            NetworkParty.name(machine.address()),
                            machine.isRunning() ? machine.status().toString() : "is down");
        }
        context.world.fail(reason);
        context.world.schedule().verify();
    }
}
