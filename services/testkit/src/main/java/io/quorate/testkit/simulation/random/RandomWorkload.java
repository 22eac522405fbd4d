package io.quorate.testkit.simulation.random;

import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import java.util.List;
import java.util.stream.Stream;

/**
 * The correct clients of a random run. The seed decides how many there are, how they mix commands, reads, direct calls
 * and parked commands, how large their calls are, and when they exit and are replaced.
 *
 * <p>Up to four clients at a time pipeline commands and reads of up to 1.5 MiB. They also provoke exceptions in the
 * service, run slow operations and audits, order and fetch backups, and give up at their deadlines.
 */
final class RandomWorkload {
    private static final List<CallSpec.Ending> ENDINGS = Stream.of(CallSpec.Ending.values())
            .filter(ending -> ending != CallSpec.Ending.POISONS && ending != CallSpec.Ending.BLOCKS)
            .toList();

    private final Simulation simulation;
    private final SimulatedWorld world;
    private final int thinkMillis;
    private final int burst;
    private final double reads;
    private final double unusualCalls;
    private final double churn;
    private final double parking;
    private final double directCalls;
    /** The bytes that remain for large requests and replies. They are limited because they cost real time. */
    private long largeBytes;

    private int callsLeft;
    private boolean stopped;

    RandomWorkload(Simulation simulation, int calls) {
        this.simulation = simulation;
        world = simulation.context.world;
        callsLeft = calls;
        thinkMillis = 100 << world.random().nextInt(5);
        burst = 1 << world.random().nextInt(4);
        reads = world.pick(List.of(0.0, 0.2, 0.5, 0.8));
        unusualCalls = world.pick(List.of(0.0, 0.02, 0.2));
        churn = world.pick(List.of(0.0, 0.0, 0.02, 0.1));
        parking = world.pick(List.of(0.0, 0.1, 0.5));
        directCalls = simulation.context.setup.tested == null ? world.pick(List.of(0.0, 0.0, 0.3)) : 0;
        simulation.context.setup.cancelling = world.pick(List.of(0.0, 0.02));
        largeBytes = world.chance(0.03) ? 3L * ProtocolLimits.MIB : world.chance(0.3) ? 200_000 : 10_000;
    }

    void start() {
        for (int clients = 1 + world.random().nextInt(4); clients > 0; clients--) {
            world.schedule().afterMillis(world.spread(1000), this::arrive);
        }
    }

    void stop() {
        stopped = true;
    }

    private void arrive() {
        if (!stopped) {
            SimulatedClient user = simulation.newClient();
            for (int threads = 1 + world.random().nextInt(3); threads > 0; threads--) {
                think(user);
            }
        }
    }

    private void think(SimulatedClient user) {
        world.schedule().afterMillis(world.spread(thinkMillis), () -> act(user));
    }

    private void act(SimulatedClient user) {
        if (stopped || user.isLeaving() || callsLeft <= 0) {
            return;
        }
        if (world.chance(churn)) {
            if (world.random().nextBoolean()) {
                user.close();
            } else {
                user.kill();
            }
            world.schedule().afterMillis(world.spread(thinkMillis), this::arrive);
            return;
        }
        if (world.chance(directCalls)) {
            CallSpec spec = CallSpec.READ.sized(padding(), padding()).taking(world.spread(500) - 1);
            user.callDirectly(world.pick(simulation.context.ids()), spec, timeoutMillis());
        }
        int calls = 1 + world.random().nextInt(burst);
        callsLeft -= calls;
        for (int i = 1; i < calls; i++) {
            user.submit(spec(), timeoutMillis());
        }
        user.submit(spec(), timeoutMillis()).then(() -> think(user));
    }

    private long timeoutMillis() {
        return world.chance(unusualCalls) ? world.spread(2000) : 20_000;
    }

    private CallSpec spec() {
        if (world.chance(unusualCalls / 5)) {
            return CallSpec.of(world.random().nextBoolean() ? RequestKind.AUDIT : RequestKind.CHECKPOINT);
        }
        return new CallSpec(
                world.chance(reads) ? RequestKind.QUERY : RequestKind.COMMAND,
                ending(),
                padding(),
                padding(),
                world.chance(unusualCalls / 10) ? world.spread(1500) : 0);
    }

    private CallSpec.Ending ending() {
        if (simulation.context.setup.tested != null) {
            // The service under test may park the command, and an exception would undo that without its knowledge.
            return CallSpec.Ending.RETURNS;
        }
        if (world.chance(parking)) {
            return world.chance(0.6) ? CallSpec.Ending.PARKS : CallSpec.Ending.WAKES;
        }
        return world.chance(unusualCalls) ? world.pick(ENDINGS) : CallSpec.Ending.RETURNS;
    }

    private int padding() {
        if (!world.chance(0.05)) {
            return world.spread(700) - 1;
        }
        int bytes = world.random().nextInt(1 + (int) (largeBytes / 2));
        largeBytes -= bytes;
        return bytes;
    }
}
