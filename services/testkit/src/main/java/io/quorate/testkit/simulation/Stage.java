package io.quorate.testkit.simulation;

import io.quorate.chain.Limits;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.host.Clock;
import io.quorate.host.Event;
import io.quorate.membership.Quorum;
import io.quorate.testkit.simulation.check.CallChecker;
import io.quorate.testkit.simulation.check.CheckpointChecker;
import io.quorate.testkit.simulation.check.DecisionChecker;
import io.quorate.testkit.simulation.check.Histories;
import io.quorate.testkit.simulation.check.VoteChecker;
import io.quorate.testkit.simulation.world.KeyedHashScheme;
import io.quorate.testkit.simulation.world.Keyring;
import io.quorate.testkit.simulation.world.SimulatedLane;
import io.quorate.testkit.simulation.world.Wires;
import io.quorate.testkit.simulation.world.World;
import java.util.EnumMap;
import java.util.Map;

/** What the replicas and clients of one simulation share: the world, the network, the keys and the checkers. */
final class Stage {
    private static final long EPOCH_MILLIS = 1_800_000_000_000L;

    final Setup setup;
    final World world;
    final Wires wires;
    final Keyring keys;
    final Histories histories = new Histories();
    final CallChecker calls;
    final DecisionChecker decisions;
    final VoteChecker votes;
    final CheckpointChecker checkpoints;
    final Map<Event, Long> events = new EnumMap<>(Event.class);
    private long callNumber;

    Stage(Setup setup, World world) {
        this.setup = setup;
        this.world = world;
        wires = new Wires(world, Limits.frameBytes(Setup.MAX_REQUEST_BYTES));
        SignatureScheme scheme = setup.realSignatures ? new Ed25519Scheme() : new KeyedHashScheme();
        keys = new Keyring(setup.model, setup.ids, scheme, world.random().split());
        calls = new CallChecker(histories, world::fail);
        decisions = new DecisionChecker(world::fail);
        votes = new VoteChecker(world::fail);
        checkpoints = new CheckpointChecker(histories, world::fail);
    }

    Quorum quorum() {
        return keys.genesis().view().quorum();
    }

    long nextCall() {
        return ++callNumber;
    }

    /** A process's clock, a little off the true time, and with a monotonic origin of its own that may be negative. */
    Clock newClock() {
        long skew = world.random().nextLong(-setup.clockSkewMillis, setup.clockSkewMillis + 1L);
        long origin = world.random().nextLong(-1_000_000_000, 1_000_000_000);
        return new Clock() {
            @Override
            public long wallMillis() {
                return EPOCH_MILLIS + skew + world.schedule().millis();
            }

            @Override
            public long monotonicMillis() {
                return origin + world.schedule().millis();
            }
        };
    }

    /** Runs a task on a lane at a fixed delay, as a timer thread would, until the lane ends. */
    void repeat(SimulatedLane lane, long millis, Runnable task) {
        world.schedule()
                .afterMillis(
                        millis,
                        () -> lane.execute(() -> {
                            task.run();
                            repeat(lane, millis, task);
                        }));
    }
}
