package io.quorate.testkit.simulation;

import io.quorate.host.Event;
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
        try {
            nemesis.start();
            workload.start();
            simulation.run(world.random().nextInt(3000, 20_000));
            nemesis.stop();
            workload.stop();
            if (world.random().nextBoolean()) {
                new Aftermath(simulation).verifyWithoutSome();
            }
            simulation.finish();
            // It takes a long history, so only some runs with short periods can afford it.
            if (setup.checkpointing.periodRequests() <= 16
                    && !setup.realSignatures
                    && setup.stateBytes < 10_000
                    && world.chance(0.1)) {
                new Aftermath(simulation).verifyDiskUse();
            }
            return new RandomRun(seed, world.trace(), simulation.stage.events, null);
        } catch (Violation violation) {
            return new RandomRun(seed, world.trace(), simulation.stage.events, violation);
        }
    }
}
