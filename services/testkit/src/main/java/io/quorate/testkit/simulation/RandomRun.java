package io.quorate.testkit.simulation;

import io.quorate.host.Event;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.Trace;
import io.quorate.testkit.simulation.world.Violation;
import io.quorate.testkit.simulation.world.Weather;
import io.quorate.testkit.simulation.world.World;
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
 * @param violation null if the run passed
 */
public record RandomRun(
        long seed,
        Trace trace,
        Map<Event, Long> events,
        Map<Lie, Long> lies,
        Map<Mischief, Long> mischief,
        Map<Shift, Long> changes,
        Map<Attack, Long> attacks,
        @Nullable Violation violation) {
    static final int ATTACK_STRIDE = 8;
    private static final int DRILL_STRIDE = 7;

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
    public static RandomRun hosting(Guest guest, long seed) {
        return run(seed, false, guest);
    }

    private static RandomRun run(long seed, boolean recorded, @Nullable Guest guest) {
        World world = new World(seed, recorded);
        Setup setup = Setup.random(world.random());
        setup.guest = guest;
        if (isWide(seed)) {
            setup.widen(world.random());
        }
        if (isAttacked(seed) && guest == null) {
            return attack(seed, setup, world);
        }
        boolean reshuffles = changesMembers(seed) && guest == null;
        if (reshuffles && setup.logMode == Setup.LogMode.MEMORY) {
            setup.logMode = Setup.LogMode.SYNCED;
        }
        world.weather(Weather.random(world.random()));
        world.trace().note("network", world.weather().toString());
        Simulation simulation = new Simulation(setup, world);
        Workload workload = new Workload(simulation, setup.realSignatures ? 60 : 600);
        Treason treason = new Treason(simulation);
        // Faults are often rarer when there are liars, because a liar seldom gets to lead in a cluster that hardly
        // works.
        Nemesis nemesis = new Nemesis(simulation, treason.isPlanned() && world.chance(0.6));
        Rogues rogues = new Rogues(simulation);
        Optional<Reshuffle> reshuffle = reshuffles ? Optional.of(new Reshuffle(simulation)) : Optional.empty();
        Stage stage = simulation.stage;
        Violation violation = null;
        try {
            nemesis.start();
            treason.start();
            rogues.start();
            workload.start();
            reshuffle.ifPresent(Reshuffle::start);
            simulation.run(world.random().nextInt(3000, 20_000));
            reshuffle.ifPresent(Reshuffle::stop);
            nemesis.stop();
            treason.stop();
            rogues.stop();
            workload.stop();
            if (world.random().nextBoolean()) {
                new Aftermath(simulation).verifyWithoutSome();
            }
            if (!stage.traitors.isEmpty() && world.random().nextBoolean()) {
                new Aftermath(simulation).verifyUnderLyingLeader();
            }
            if (guest == null && !setup.realSignatures) {
                drill(seed, simulation);
            }
            simulation.finish();
            // The check of disk use needs many checkpoint periods, so it runs only in some of the runs with short ones.
            if (setup.checkpointing.periodRequests() <= 16
                    && !setup.realSignatures
                    && stage.traitors.isEmpty()
                    && guest == null
                    && setup.stateBytes < 10_000
                    && world.chance(0.1)) {
                new Aftermath(simulation).verifyDiskUse();
            }
        } catch (Violation found) {
            violation = found;
        }
        return of(seed, stage, Map.of(), violation);
    }

    /**
     * Runs the revocation scenario or the skip scenario. Each needs a healed cluster and many seconds, so each runs in
     * only one seed of seven.
     */
    private static void drill(long seed, Simulation simulation) {
        if (seed % DRILL_STRIDE == 0) {
            new Aftermath(simulation).healAndConverge();
            new RevocationDrill(simulation).run();
        } else if (seed % DRILL_STRIDE == 1 && simulation.stage.setup.logMode != Setup.LogMode.MEMORY) {
            new Aftermath(simulation).healAndConverge();
            new SkipDrill(simulation).run();
        }
    }

    /**
     * Runs an attack seed. Such seeds take the attacks in turn, so that a few hundred seeds cover each several times.
     */
    private static RandomRun attack(long seed, Setup setup, World world) {
        List<Attack> all = List.of(Attack.values());
        Attack first = all.get((int) (seed / ATTACK_STRIDE % all.size()));
        List<Attack> attacks = AttackRun.mix(first, world.random());
        Simulation simulation = new Simulation(AttackRun.prepare(setup, attacks), world);
        AttackRun run = new AttackRun(simulation, attacks);
        try {
            run.run();
            return of(seed, simulation.stage, run.begun(), null);
        } catch (Violation found) {
            return of(seed, simulation.stage, run.begun(), found);
        }
    }

    private static RandomRun of(long seed, Stage stage, Map<Attack, Long> attacks, @Nullable Violation violation) {
        return new RandomRun(
                seed, stage.world.trace(), stage.events, stage.lies, stage.mischief, stage.changes, attacks, violation);
    }
}
