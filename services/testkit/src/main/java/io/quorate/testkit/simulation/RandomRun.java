package io.quorate.testkit.simulation;

import io.quorate.host.Event;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.Trace;
import io.quorate.testkit.simulation.world.Violation;
import io.quorate.testkit.simulation.world.Weather;
import io.quorate.testkit.simulation.world.World;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of the run that one seed describes: its cluster, weather, workload and faults.
 *
 * @param violation absent if the run passed
 */
public record RandomRun(
        long seed,
        Trace trace,
        Map<Event, Long> events,
        Map<Lie, Long> lies,
        Map<Mischief, Long> mischief,
        @Nullable Violation violation) {
    /** Runs a seed. Recording keeps the trace's text, and changes nothing else. */
    public static RandomRun of(long seed, boolean recorded) {
        World world = new World(seed, recorded);
        Setup setup = Setup.random(world.random());
        world.weather(Weather.random(world.random()));
        world.trace().note("network", world.weather().toString());
        Simulation simulation = new Simulation(setup, world);
        Workload workload = new Workload(simulation, setup.realSignatures ? 60 : 600);
        Nemesis nemesis = new Nemesis(simulation);
        Treason treason = new Treason(simulation);
        Rogues rogues = new Rogues(simulation);
        Stage stage = simulation.stage;
        Violation violation = null;
        try {
            nemesis.start();
            treason.start();
            rogues.start();
            workload.start();
            simulation.run(world.random().nextInt(3000, 20_000));
            nemesis.stop();
            treason.stop();
            rogues.stop();
            workload.stop();
            if (world.random().nextBoolean()) {
                new Aftermath(simulation).verifyWithoutSome();
            }
            simulation.finish();
            // It takes a long history, so only some runs with short periods can afford it.
            if (setup.checkpointing.periodRequests() <= 16
                    && !setup.realSignatures
                    && stage.traitors.isEmpty()
                    && setup.stateBytes < 10_000
                    && world.chance(0.1)) {
                new Aftermath(simulation).verifyDiskUse();
            }
        } catch (Violation found) {
            violation = found;
        }
        return new RandomRun(seed, world.trace(), stage.events, stage.lies, stage.mischief, violation);
    }
}
