package io.quorate.testkit.simulation.random;

import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.lies.strategies.CombinedLiar;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.NetworkRule;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Turns up to f replicas of a random run into liars, each with a few kinds of {@link Lie}. A replica starts to lie only
 * when the other faults leave room for it within f. The network may also help the liars, by unseating correct leaders
 * until a liar leads.
 *
 * <p>Each liar has up to five kinds, and sometimes all tell the same lies. In a cluster with weights, most liars are
 * heavy. With {@code requests.signed=false} no leader forges a request, since followers then take its word by design.
 */
final class RandomLyingReplicas {
    private static final int RETRY_MILLIS = 100;

    /**
     * The lies that only a leader can tell. It is soon deposed for them, so they are picked more often than the rest.
     */
    private static final List<Lie> OF_LEADERS = List.of(
            Lie.EQUIVOCATION,
            Lie.FORGED_SYNC,
            Lie.REPEATED_REQUEST,
            Lie.FORGED_REQUEST,
            Lie.BROKEN_BATCH,
            Lie.CENSORSHIP,
            Lie.TWINS);

    private final Simulation simulation;
    private final SimulatedWorld world;
    private final boolean planned;
    private boolean stopped;

    RandomLyingReplicas(Simulation simulation) {
        this.simulation = simulation;
        world = simulation.context.world;
        planned = simulation.context.quorum().liars() > 0 && world.chance(0.75);
    }

    boolean isPlanned() {
        return planned;
    }

    void start() {
        int liars = simulation.context.quorum().liars();
        // In half of the runs all liars tell the same lies, so that they back each other up.
        if (planned) {
            Set<Lie> shared = world.random().nextBoolean() ? someLies() : null;
            for (int left = world.chance(0.8) ? liars : 1; left > 0; left--) {
                Set<Lie> lies = shared == null ? someLies() : shared;
                world.schedule().afterMillis(world.spread(3000), () -> makeLiar(lies));
            }
        }
    }

    /** Makes no more liars. Those that there are go on lying. */
    void stop() {
        stopped = true;
    }

    private Set<Lie> someLies() {
        Set<Lie> lies = EnumSet.noneOf(Lie.class);
        for (int left = 1 + world.random().nextInt(5); left > 0; left--) {
            lies.add(world.pick(world.chance(0.25) ? OF_LEADERS : List.of(Lie.values())));
        }
        return lies;
    }

    private void makeLiar(Set<Lie> lies) {
        if (stopped) {
            return;
        }
        List<Integer> heavy = simulation.view().heavy();
        SimulatedReplica replica = !heavy.isEmpty() && world.chance(0.7)
                ? simulation.replica(world.pick(heavy))
                : world.chance(0.6) ? simulation.leader() : world.pick(simulation.replicas());
        if (replica.isLying() || !simulation.hasRoomForFaultOf(replica)) {
            world.schedule().afterMillis(RETRY_MILLIS, () -> makeLiar(lies));
            return;
        }
        double rate = world.pick(List.of(0.1, 0.4, 1.0));
        world.trace().note(NetworkParty.name(replica.address()), "will lie at the rate " + rate + ": " + lies);
        replica.lie(tools -> new CombinedLiar(lies.stream()
                .map(lie -> lie == Lie.TWINS ? twins(tools) : CombinedLiar.of(lie, tools, rate))
                .toList()));
        if (lies.contains(Lie.FORGED_CHECKPOINT)) {
            // Cut a correct replica off, so that it falls far enough behind to ask for a checkpoint.
            NetworkRule cut =
                    simulation.isolate(world.pick(simulation.correct()).address());
            world.schedule().afterMillis(world.random().nextInt(2000, 10_000), () -> {
                if (!stopped) {
                    cut.lift();
                }
            });
        }
        if (world.chance(Collections.disjoint(lies, OF_LEADERS) ? 0.2 : 0.7)) {
            unseatCorrectLeaders(100 << world.random().nextInt(4));
        }
    }

    /** Breaks the connections of each correct leader at this interval, so that a liar gets to lead. */
    private void unseatCorrectLeaders(int everyMillis) {
        if (stopped) {
            return;
        }
        simulation.unseatCorrectLeader();
        world.schedule().afterMillis(everyMillis, () -> unseatCorrectLeaders(everyMillis));
    }

    private Liar twins(LiarTools tools) {
        TwinReplicaLiar twins = new TwinReplicaLiar(simulation.context, tools);
        if (world.random().nextBoolean()) {
            simulation.network().drop(twins::crosses);
        }
        return twins;
    }
}
