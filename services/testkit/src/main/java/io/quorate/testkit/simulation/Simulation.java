package io.quorate.testkit.simulation;

import static java.util.Objects.requireNonNull;

import io.quorate.host.Event;
import io.quorate.testkit.simulation.world.Party;
import io.quorate.testkit.simulation.world.Rule;
import io.quorate.testkit.simulation.world.Trace;
import io.quorate.testkit.simulation.world.Wires;
import io.quorate.testkit.simulation.world.World;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * A whole cluster and its clients in simulated time, for a script to act on. Time passes only in {@link #run}, {@link
 * #await}, {@link #finish} and calls that wait, and any of them throws a {@link Violation} when a checker objects.
 */
public final class Simulation {
    final Stage stage;
    private final Map<Integer, SimulatedReplica> machines = new LinkedHashMap<>();
    private final List<SimulatedClient> users = new ArrayList<>();

    /** The replicas are formatted and not yet started. The trace is recorded. */
    public Simulation(long seed, Setup setup) {
        this(setup, new World(seed, true));
    }

    Simulation(Setup setup, World world) {
        stage = new Stage(setup, world);
        world.trace().note("cluster", setup.toString());
        for (int id : setup.ids) {
            SimulatedReplica machine = new SimulatedReplica(stage, id);
            machines.put(id, machine);
            stage.wires.add(machine);
        }
    }

    /** Starts every replica, and waits until all vote. */
    public Simulation startAll() {
        replicas().forEach(SimulatedReplica::start);
        await("every replica votes", () -> replicas().stream().noneMatch(SimulatedReplica::countsTowardF));
        return this;
    }

    public SimulatedReplica replica(int id) {
        return requireNonNull(machines.get(id), "No replica has this id");
    }

    public List<SimulatedReplica> replicas() {
        return List.copyOf(machines.values());
    }

    public SimulatedClient newClient() {
        SimulatedClient user = new SimulatedClient(stage, -1 - users.size());
        users.add(user);
        stage.wires.add(user);
        user.start();
        return user;
    }

    /** For dropping and holding messages, and for breaking links. */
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

    /** How many commands the replica's service has in its state, or -1 if no commands lead to that state. */
    public int commandsIn(int id) {
        return stage.histories.length(replica(id).running().service.state());
    }

    public Trace trace() {
        return stage.world.trace();
    }

    /** Ends every fault but lying, and holds the cluster to all its promises, of progress and of safety. */
    public void finish() {
        new Aftermath(this).verify();
    }

    List<SimulatedClient> users() {
        return users.stream().filter(user -> !user.isLeaving()).toList();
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
