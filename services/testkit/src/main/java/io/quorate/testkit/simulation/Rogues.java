package io.quorate.testkit.simulation;

import io.quorate.testkit.simulation.world.World;
import java.util.List;
import java.util.stream.Stream;

/**
 * Adds up to three {@link RogueClient}s to some random runs. The seed decides when they arrive, which lies they tell,
 * and whether their identity is revoked or gets a new key. One that dies is replaced.
 */
final class Rogues {
    private final Simulation simulation;
    private final World world;
    /** Floods are limited, because each takes as much real time as a simulated second of the whole cluster. */
    private int floodsLeft = 2;

    private boolean stopped;

    Rogues(Simulation simulation) {
        this.simulation = simulation;
        world = simulation.stage.world;
    }

    void start() {
        // Two orders of the administrator could be executed in either order, so a run has only revocations, or only one
        // new key.
        boolean revokes = world.chance(0.7);
        for (int rogues = world.chance(0.35) ? 1 + world.random().nextInt(3) : 0; rogues > 0; rogues--) {
            List<Mischief> habits = Stream.generate(() -> world.pick(List.of(Mischief.values())))
                    .limit(3)
                    .toList();
            world.schedule().afterMillis(world.spread(2000), () -> arrive(habits));
            if (revokes && world.chance(0.1)) {
                world.schedule()
                        .afterMillis(
                                world.spread(3000), () -> Administrator.revoke(simulation.stage, RogueClient.IDENTITY));
            } else if (!revokes && rogues == 1) {
                world.schedule()
                        .afterMillis(
                                world.spread(3000),
                                () -> Administrator.reissue(simulation.stage, RogueClient.IDENTITY));
            }
        }
    }

    /**
     * Lets no more clients arrive. In half of the runs, those that are there go on lying after the faults have ended.
     */
    void stop() {
        stopped = true;
        if (world.random().nextBoolean()) {
            simulation.rogues().forEach(RogueClient::kill);
        }
    }

    private void arrive(List<Mischief> habits) {
        if (!stopped) {
            act(simulation.newRogue(), habits);
        }
    }

    private void act(RogueClient rogue, List<Mischief> habits) {
        if (!rogue.isRunning()) {
            arrive(habits);
            return;
        }
        Mischief mischief = world.pick(habits);
        if (mischief != Mischief.FLOOD || !rogue.hasSession() || floodsLeft-- > 0) {
            rogue.act(mischief);
        }
        world.schedule().afterMillis(world.random().nextInt(50, 1000), () -> act(rogue, habits));
    }
}
