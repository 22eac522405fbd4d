package io.quorate.testkit.simulation.random;

import io.quorate.host.CountedEvent;
import io.quorate.testkit.simulation.RecoveryCheck;
import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.attacks.AttackRun;
import io.quorate.testkit.simulation.attacks.SimulatedAttack;
import io.quorate.testkit.simulation.cluster.MembershipChangeKind;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.ClientLie;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.service.ServiceUnderTest;
import io.quorate.testkit.simulation.world.BackgroundFaults;
import io.quorate.testkit.simulation.world.InvariantViolation;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import io.quorate.testkit.simulation.world.SimulationTrace;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs the simulation that one seed describes, and holds its result. The seed decides the cluster's setup, the
 * network's conditions, the workload, the faults and the lies, so the same seed always gives the same trace. The maps
 * count what happened, for the coverage tables.
 *
 * <p>Any change to the order or number of random draws changes what every seed does.
 *
 * <p>A cluster is Byzantine with 4, 5 or 7 replicas, or in the crash model with 3 or 5, and now and then has only 1 or
 * 2. Wide seeds have 5 to 8 Byzantine replicas, and half of them spread those over sites up to 400 ms apart. Heaps
 * range from 48 MiB to 6 GiB, and often differ among the replicas. {@link SimulationSetup#random} draws these and the
 * other settings. Once the faults have ended, multiples of 7 run the {@link RevocationScenario}, and the seeds after
 * those the {@link SkipCommandScenario}.
 *
 * @param violation null if the run passed
 */
public record RandomRun(
        long seed,
        SimulationTrace trace,
        Map<CountedEvent, Long> events,
        Map<Lie, Long> lies,
        Map<ClientLie, Long> clientLies,
        Map<MembershipChangeKind, Long> changes,
        Map<SimulatedAttack, Long> attacks,
        @Nullable InvariantViolation violation) {
    public static final int ATTACK_STRIDE = 8;
    private static final int SCENARIO_STRIDE = 7;

    /** Runs a seed. Recording keeps the trace's text, and changes nothing else. */
    public static RandomRun of(long seed, boolean recorded) {
        return run(seed, recorded, null);
    }

    /** Whether an operator changes the members in this seed's run. */
    public static boolean changesMembers(long seed) {
        return seed % 2 == 1;
    }

    /** Whether this seed's group has weights and tentative replies. */
    public static boolean isWide(long seed) {
        return seed % 5 == 4;
    }

    /** Whether this seed attacks a healthy cluster instead of injecting random faults. */
    public static boolean isAttacked(long seed) {
        return seed % ATTACK_STRIDE == 2;
    }

    /** Runs a seed with a copy of a user's service in every replica. */
    public static RandomRun withService(ServiceUnderTest tested, long seed) {
        return run(seed, false, tested);
    }

    private static RandomRun run(long seed, boolean recorded, @Nullable ServiceUnderTest tested) {
        SimulatedWorld world = new SimulatedWorld(seed, recorded);
        SimulationSetup setup = SimulationSetup.random(world.random());
        setup.tested = tested;
        if (isWide(seed)) {
            setup.widen(world.random());
        }
        if (isAttacked(seed) && tested == null) {
            return attack(seed, setup, world);
        }
        boolean reshuffles = changesMembers(seed) && tested == null;
        if (reshuffles && setup.logMode == SimulationSetup.LogMode.MEMORY) {
            setup.logMode = SimulationSetup.LogMode.SYNCED;
        }
        world.backgroundFaults(BackgroundFaults.random(world.random()));
        world.trace().note("network", world.backgroundFaults().toString());
        Simulation simulation = new Simulation(setup, world);
        RandomWorkload workload = new RandomWorkload(simulation, setup.realSignatures ? 60 : 600);
        RandomLyingReplicas lyingReplicas = new RandomLyingReplicas(simulation);
        // Faults are often rarer when there are liars, because a liar seldom gets to lead in a cluster that hardly
        // works.
        RandomFaults randomFaults = new RandomFaults(simulation, lyingReplicas.isPlanned() && world.chance(0.6));
        RandomLyingClients lyingClients = new RandomLyingClients(simulation);
        Optional<RandomMembershipChanges> reshuffle =
                reshuffles ? Optional.of(new RandomMembershipChanges(simulation)) : Optional.empty();
        SimulationContext context = simulation.context;
        InvariantViolation violation = null;
        try {
            randomFaults.start();
            lyingReplicas.start();
            lyingClients.start();
            workload.start();
            reshuffle.ifPresent(RandomMembershipChanges::start);
            simulation.run(world.random().nextInt(3000, 20_000));
            reshuffle.ifPresent(RandomMembershipChanges::stop);
            randomFaults.stop();
            lyingReplicas.stop();
            lyingClients.stop();
            workload.stop();
            if (world.random().nextBoolean()) {
                new RecoveryCheck(simulation).verifyWithoutSome();
            }
            if (!context.orderingLiars.isEmpty() && world.random().nextBoolean()) {
                new RecoveryCheck(simulation).verifyUnderLyingLeader();
            }
            if (tested == null && !setup.realSignatures) {
                runScenario(seed, simulation);
            }
            simulation.finish();
            // The check of disk use needs many checkpoint periods, so it runs only in some of the runs with short ones.
            if (setup.checkpointing.periodRequests() <= 16
                    && !setup.realSignatures
                    && context.orderingLiars.isEmpty()
                    && tested == null
                    && setup.stateBytes < 10_000
                    && world.chance(0.1)) {
                new RecoveryCheck(simulation).verifyDiskUse();
            }
        } catch (InvariantViolation found) {
            violation = found;
        }
        return of(seed, context, Map.of(), violation);
    }

    /**
     * Runs the revocation scenario or the skip scenario. Each needs a healed cluster and many seconds, so each runs in
     * only one seed of seven.
     */
    private static void runScenario(long seed, Simulation simulation) {
        if (seed % SCENARIO_STRIDE == 0) {
            new RecoveryCheck(simulation).healAndConverge();
            new RevocationScenario(simulation).run();
        } else if (seed % SCENARIO_STRIDE == 1 && simulation.context.setup.logMode != SimulationSetup.LogMode.MEMORY) {
            new RecoveryCheck(simulation).healAndConverge();
            new SkipCommandScenario(simulation).run();
        }
    }

    /**
     * Runs an attack seed. Such seeds take the attacks in turn, so that a few hundred seeds cover each several times.
     */
    private static RandomRun attack(long seed, SimulationSetup setup, SimulatedWorld world) {
        List<SimulatedAttack> all = List.of(SimulatedAttack.values());
        SimulatedAttack first = all.get((int) (seed / ATTACK_STRIDE % all.size()));
        List<SimulatedAttack> attacks = AttackRun.mix(first, world.random());
        Simulation simulation = new Simulation(AttackRun.prepare(setup, attacks), world);
        AttackRun run = new AttackRun(simulation, attacks);
        try {
            run.run();
            return of(seed, simulation.context, run.begun(), null);
        } catch (InvariantViolation found) {
            return of(seed, simulation.context, run.begun(), found);
        }
    }

    private static RandomRun of(
            long seed,
            SimulationContext context,
            Map<SimulatedAttack, Long> attacks,
            @Nullable InvariantViolation violation) {
        return new RandomRun(
                seed,
                context.world.trace(),
                context.events,
                context.lies,
                context.clientLies,
                context.changes,
                attacks,
                violation);
    }
}
