package io.quorate.testkit.simulation.random;

import io.quorate.FaultModel;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.strategies.CheckpointForger;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.NetworkRule;
import io.quorate.testkit.simulation.world.SentMessage;
import io.quorate.testkit.simulation.world.SimulatedNetwork;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Injects random faults into a simulated cluster: broken and partitioned links, pauses, crashes, disk failures,
 * corrupted state, forged checkpoints and clock jumps. The seed picks the kinds of fault, their victims and their
 * timing. A fault that makes a replica lose votes, diverge or lie is injected only if at most f replicas are then
 * faulty.
 *
 * <p>A bit flips only on a running replica, which then has no power cut and no second flip until it has restarted. The
 * log could not tell a flipped bit in its last synced record from a torn write if a power cut also took the mark behind
 * it.
 */
final class RandomFaults {
    private enum Fault {
        RESET_LINK,
        SEVER_LINKS,
        PARTITION,
        ONE_WAY_CUT,
        MOVING_CUT,
        SLOW_LINK,
        LOSE_ONE_KIND,
        LONE_LOCK,
        PAUSE,
        STALL_LANE,
        KILL,
        POWER_CUT,
        STOP_ALL,
        AMBUSH,
        FAILING_DISK,
        FULL_DISK,
        FLIPPED_BIT,
        LOST_DISK,
        WRONG_STATE,
        FORGER,
        CLOCK_JUMP
    }

    private static final int LONGEST_MILLIS = 6000;
    private static final long HOUR_MILLIS = 3_600_000;
    /**
     * The possible errors of the clocks. Any two differ by much, because after a small step back the agreed time may
     * stand still for that long.
     */
    private static final List<Long> CLOCK_SHIFTS_MILLIS =
            List.of(HOUR_MILLIS, -HOUR_MILLIS, 365 * 24 * HOUR_MILLIS, -365 * 24 * HOUR_MILLIS);

    private final Simulation simulation;
    private final SimulatedWorld world;
    private final SimulationSetup setup;
    private final SimulatedNetwork network;
    private final List<Fault> faults = new ArrayList<>();
    private final int gapMillis;
    private boolean stopped;

    RandomFaults(Simulation simulation, boolean gentle) {
        this.simulation = simulation;
        world = simulation.context.world;
        setup = simulation.context.setup;
        network = simulation.network();
        gapMillis = (gentle ? 3000 : 500) << world.random().nextInt(4);
        // A run with a few kinds of fault reaches rarer states than one with all kinds. Checkpoint forgers get runs of
        // their own, because other faults would use up f and leave no room for them.
        if (setup.model == FaultModel.BYZANTINE && world.chance(0.15)) {
            faults.addAll(Collections.nCopies(10, Fault.FORGER));
        }
        double share = world.pick(List.of(0.15, 0.4, 1.0));
        for (Fault fault : Fault.values()) {
            if (world.chance(share)) {
                faults.addAll(Collections.nCopies(1 + world.random().nextInt(3), fault));
            }
        }
    }

    void start() {
        simulation.context.onInstalled = machine -> machine.whenStopped(() -> afterDiskFault(machine));
        for (SimulatedReplica machine : simulation.replicas()) {
            machine.whenStopped(() -> afterDiskFault(machine));
            later(world.chance(0.1) ? world.spread(LONGEST_MILLIS) : world.spread(100), machine::start);
        }
        if (!faults.isEmpty()) {
            later(world.spread(1000), this::injectNext);
        }
    }

    void stop() {
        stopped = true;
    }

    private void injectNext() {
        Fault fault = world.pick(faults);
        SimulatedReplica victim = victim();
        int millis = world.spread(LONGEST_MILLIS) + world.random().nextInt(LONGEST_MILLIS / 4);
        if (!injectNetworkFault(fault, victim.address(), millis)) {
            injectMachineFault(fault, victim, millis);
        }
        later(1 + world.random().nextInt(gapMillis), this::injectNext);
    }

    private boolean injectNetworkFault(Fault fault, int id, int millis) {
        Set<Integer> side = someParties();
        switch (fault) {
            case RESET_LINK -> side.stream().filter(other -> other != id).forEach(other -> network.reset(id, other));
            case SEVER_LINKS ->
                side.stream().filter(other -> other != id).forEach(other -> later(millis, network.sever(id, other)));
            case PARTITION -> drop(millis, sent -> side.contains(sent.from()) != side.contains(sent.to()));
            case ONE_WAY_CUT ->
                drop(
                        millis,
                        world.random().nextBoolean()
                                ? sent -> sent.from() == id && !side.contains(sent.to())
                                : sent -> sent.to() == id && !side.contains(sent.from()));
            case MOVING_CUT ->
                moveCut(simulation.context.ids().indexOf(id), 2 + world.random().nextInt(4));
            case SLOW_LINK -> later(millis, network.hold(sent -> sent.from() == id && side.contains(sent.to()))::lift);
            case LOSE_ONE_KIND -> drop(millis, world.pick(SentMessage.KINDS).and(sent -> side.contains(sent.to())));
            case LONE_LOCK -> {
                // Make the victim the only replica that locks a batch, and keep it from telling the others. A lock
                // takes a WRITE certificate in the Byzantine model, and only the proposal in the crash model.
                boolean byzantine = simulation.context.quorum().byzantine();
                drop(
                        millis,
                        sent -> (byzantine ? sent.is(VoteSubject.Kind.WRITE) : sent.is(PeerMessage.Propose.class))
                                && sent.to() != id);
                drop(
                        2 * millis,
                        sent -> sent.from() == id
                                && sent.is(PeerMessage.class)
                                && !sent.is(VoteSubject.Kind.WRITE)
                                && !sent.is(PeerMessage.Propose.class));
            }
            default -> {
                return false;
            }
        }
        world.trace()
                .note(
                        "network",
                        fault + " around " + NetworkParty.name(id) + " and " + side + " for " + millis + " ms");
        return true;
    }

    private void injectMachineFault(Fault fault, SimulatedReplica victim, int millis) {
        boolean running = victim.isRunning();
        boolean onDisk = setup.logMode != SimulationSetup.LogMode.MEMORY;
        boolean mayLie = simulation.context.quorum().byzantine() && mayFail(victim);
        switch (fault) {
            case PAUSE -> when(running, () -> victim.pause(millis / 2));
            case STALL_LANE ->
                when(running, () -> {
                    int lane = world.random().nextInt(victim.running().lanes().size());
                    world.trace()
                            .note(
                                    NetworkParty.name(victim.address()),
                                    "has lane " + lane + " stalled for " + millis / 2 + " ms");
                    victim.running().lanes().get(lane).stall(millis / 2);
                });
            case KILL -> crash(victim, false, millis);
            case POWER_CUT -> crash(victim, true, millis);
            case STOP_ALL -> {
                boolean power = world.chance(0.7);
                simulation.replicas().forEach(machine -> crash(machine, power, world.spread(millis)));
            }
            case AMBUSH -> crashAfterMessage(world.pick(SentMessage.KINDS.subList(0, 6)), world.spread(millis));
            case FAILING_DISK ->
                when(onDisk, () -> victim.failDiskAfter(world.random().nextInt(30)));
            case FULL_DISK ->
                when(onDisk, () -> {
                    victim.fillDisk(world.spread(4 * setup.segmentBytes));
                    later(millis, victim::repairDisk);
                });
            case FLIPPED_BIT ->
                when(onDisk && running && !victim.hasUnseenDamage() && mayFail(victim), () -> {
                    victim.flipBit(world.pick(List.of(SimulatedReplica.Area.values())));
                    later(world.spread(1000), () -> crash(victim, false, world.spread(millis)));
                });
            case LOST_DISK ->
                when(mayFail(victim), () -> {
                    victim.wipe();
                    restart(victim, millis);
                });
            case WRONG_STATE -> when(mayLie && victim.isVoting(), victim::plantWrongState);
            case CLOCK_JUMP -> jumpClocks(millis);
            case FORGER -> when(mayLie && !victim.hasLiedAboutOrdering(), () -> forge(victim, millis));
            default -> throw new IllegalArgumentException(fault + " is a fault of the network");
        }
    }

    /**
     * Moves all clocks by the same amount. Usually they are put right later, and otherwise they stay wrong for the rest
     * of the run.
     */
    private void jumpClocks(int millis) {
        simulation.context.shiftClocks(world.pick(CLOCK_SHIFTS_MILLIS));
        when(world.chance(0.8), () -> later(millis, () -> simulation.context.shiftClocks(0)));
    }

    /**
     * Makes a replica forge checkpoints. That matters only when another replica needs state, so one is also crashed for
     * long enough to fall behind.
     */
    private void forge(SimulatedReplica forger, int millis) {
        forger.lie(tools -> {
            Liar liar = new CheckpointForger(tools);
            world.trace().note(NetworkParty.name(forger.address()), "is " + liar);
            return liar;
        });
        when(world.random().nextBoolean(), () -> later(4 * millis, forger::stopLying));
        crash(world.pick(simulation.replicas()), false, 2 * millis);
    }

    /** Crashes the sender, or all replicas, just after the next message of this kind has been sent. */
    private void crashAfterMessage(Predicate<SentMessage> kind, int downMillis) {
        List<NetworkRule> trap = new ArrayList<>();
        trap.add(network.drop(sent -> {
            if (kind.test(sent)) {
                trap.forEach(NetworkRule::lift);
                List<SimulatedReplica> victims =
                        world.chance(0.3) ? simulation.replicas() : List.of(simulation.replica(sent.from()));
                later(
                        world.random().nextInt(3),
                        () -> victims.forEach(victim -> crash(victim, world.chance(0.7), downMillis)));
            }
            return false;
        }));
    }

    private void moveCut(int index, int moves) {
        List<Integer> ids = simulation.context.ids();
        NetworkRule cut = simulation.isolate(ids.get(index % ids.size()));
        later(1 + world.random().nextInt(2 * (int) setup.timeoutMillis), () -> {
            cut.lift();
            when(moves > 1, () -> moveCut(index + 1, moves - 1));
        });
    }

    private void crash(SimulatedReplica victim, boolean power, int downMillis) {
        boolean losesVotes = setup.logMode == SimulationSetup.LogMode.MEMORY
                || (power && setup.logMode == SimulationSetup.LogMode.UNSYNCED);
        if (!losesVotes || mayFail(victim)) {
            if (power && !victim.hasUnseenDamage()) {
                victim.cutPower();
            } else {
                victim.kill();
            }
            restart(victim, downMillis);
        }
    }

    /**
     * Restarts a replica that a disk fault has stopped. Sometimes the power is cut first, so that the failed operation
     * acts as one that the cut interrupted.
     */
    private void afterDiskFault(SimulatedReplica machine) {
        when(world.chance(0.8), machine::repairDisk);
        boolean mayLosePower = setup.logMode == SimulationSetup.LogMode.SYNCED && !machine.hasUnseenDamage();
        when(world.random().nextBoolean() && mayLosePower, machine::cutPower);
        restart(machine, world.spread(LONGEST_MILLIS / 2));
    }

    private void restart(SimulatedReplica machine, int afterMillis) {
        later(afterMillis, () -> {
            if (faults.contains(Fault.FAILING_DISK)
                    && setup.logMode != SimulationSetup.LogMode.MEMORY
                    && world.chance(0.3)) {
                machine.failDiskAfter(world.random().nextInt(20));
            }
            machine.start();
        });
    }

    private boolean mayFail(SimulatedReplica victim) {
        return simulation.hasRoomForFaultOf(victim);
    }

    /** Picks a replica, and often the leader, whose faults disturb the cluster most. */
    private SimulatedReplica victim() {
        return world.chance(0.6) ? world.pick(simulation.replicas()) : simulation.leader();
    }

    private Set<Integer> someParties() {
        Set<Integer> side = new TreeSet<>();
        simulation.context.ids().forEach(id -> when(world.random().nextBoolean(), () -> side.add(id)));
        simulation.users().forEach(user -> when(world.random().nextBoolean(), () -> side.add(user.address())));
        return side;
    }

    private void drop(int millis, Predicate<SentMessage> matches) {
        later(millis, network.drop(matches)::lift);
    }

    private void later(int millis, Runnable action) {
        world.schedule().afterMillis(millis, () -> when(!stopped, action));
    }

    private static void when(boolean condition, Runnable action) {
        if (condition) {
            action.run();
        }
    }
}
