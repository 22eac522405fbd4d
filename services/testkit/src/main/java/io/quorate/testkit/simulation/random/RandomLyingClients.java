package io.quorate.testkit.simulation.random;

import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.clients.AdministratorOrderCall;
import io.quorate.testkit.simulation.clients.LyingClient;
import io.quorate.testkit.simulation.lies.ClientLie;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import java.util.List;
import java.util.stream.Stream;

/**
 * Adds up to three {@link LyingClient}s to some random runs. The seed decides when they arrive, which lies they tell,
 * and whether their identity is revoked or gets a new key. One that dies is replaced.
 */
final class RandomLyingClients {
    private final Simulation simulation;
    private final SimulatedWorld world;
    /** Floods are limited, because each takes as much real time as a simulated second of the whole cluster. */
    private int floodsLeft = 2;

    private boolean stopped;

    RandomLyingClients(Simulation simulation) {
        this.simulation = simulation;
        world = simulation.context.world;
    }

    void start() {
        // Two orders of the administrator could be executed in either order, so a run has only revocations, or only one
        // new key.
        boolean revokes = world.chance(0.7);
        for (int rogues = world.chance(0.35) ? 1 + world.random().nextInt(3) : 0; rogues > 0; rogues--) {
            List<ClientLie> lies = Stream.generate(() -> world.pick(List.of(ClientLie.values())))
                    .limit(3)
                    .toList();
            world.schedule().afterMillis(world.spread(2000), () -> arrive(lies));
            if (revokes && world.chance(0.1)) {
                world.schedule()
                        .afterMillis(
                                world.spread(3000),
                                () -> AdministratorOrderCall.revoke(simulation.context, LyingClient.IDENTITY));
            } else if (!revokes && rogues == 1) {
                world.schedule()
                        .afterMillis(
                                world.spread(3000),
                                () -> AdministratorOrderCall.reissue(simulation.context, LyingClient.IDENTITY));
            }
        }
    }

    /**
     * Lets no more clients arrive. In half of the runs, those that are there go on lying after the faults have ended.
     */
    void stop() {
        stopped = true;
        if (world.random().nextBoolean()) {
            simulation.lyingClients().forEach(LyingClient::kill);
        }
    }

    private void arrive(List<ClientLie> lies) {
        if (!stopped) {
            act(simulation.newLyingClient(), lies);
        }
    }

    private void act(LyingClient client, List<ClientLie> lies) {
        if (!client.isRunning()) {
            arrive(lies);
            return;
        }
        ClientLie clientLie = world.pick(lies);
        if (clientLie != ClientLie.FLOOD || !client.hasSession() || floodsLeft-- > 0) {
            client.act(clientLie);
        }
        world.schedule().afterMillis(world.random().nextInt(50, 1000), () -> act(client, lies));
    }
}
