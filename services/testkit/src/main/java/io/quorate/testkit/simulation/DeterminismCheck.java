package io.quorate.testkit.simulation;

import io.quorate.Service;
import io.quorate.crypto.Digest;
import io.quorate.execution.service.BatchContext;
import io.quorate.execution.service.CallerSession;
import io.quorate.execution.service.GuardedService;
import io.quorate.execution.service.ParkedCommand;
import io.quorate.execution.service.StepRunner;
import io.quorate.execution.service.TimersAndParked;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.AgreedClock;
import io.quorate.protocol.batch.RequestSlot;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.ServiceUnderTest;
import io.quorate.testkit.solo.SoloReplica;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The first half of {@code ServiceCheck}. It runs one list of random requests on a user's service several times,
 * without a cluster, and compares all results and snapshots. Each pass differs from an earlier one in a single respect,
 * so the first difference tells what is wrong: the service is not deterministic, a query changes its state, its
 * snapshot does not round-trip, or its restore keeps old state.
 */
public final class DeterminismCheck {
    private static final int COMMANDS = 100;
    private static final int SESSIONS = 6;
    private static final long START_MILLIS = 1_800_000_000_000L;
    private static final long JUMP_MILLIS = 30 * 86_400_000L;

    private enum Pass {
        COMMANDS_ONLY,
        WITH_QUERIES,
        /** Before each command, the state moves into a new copy. */
        MOVING,
        /** Before each command, the copy executes up to two commands ahead and is then restored from its snapshot. */
        REWINDING
    }

    /** What a session does after its command: nothing, give up its parked commands, or end. */
    private enum SessionAction {
        NOTHING,
        GIVES_UP,
        ENDS
    }

    private record PlannedCommand(
            byte[] command,
            byte @Nullable [] query,
            CallerSession origin,
            BatchContext batchContext,
            SessionAction sessionAction) {}

    private record Observation(String what, String text, boolean ofQuery) {}

    private final ServiceUnderTest tested;
    private final long seed;
    private final List<PlannedCommand> steps = new ArrayList<>();

    public DeterminismCheck(ServiceUnderTest tested, long seed) {
        this.tested = tested;
        this.seed = seed;
        SplittableRandom random = new SplittableRandom(seed);
        Function<RandomGenerator, byte[]> queries = tested.queries();
        AgreedClock clock = AgreedClock.at(START_MILLIS);
        HeapShares heap = ReplicaSettings.DEFAULTS.heap();
        SplittableRandom surroundings = new SplittableRandom(~seed);
        long[] sessions = LongStream.rangeClosed(1, SESSIONS).toArray();
        for (int i = 0; i < COMMANDS; i++) {
            clock = clock.after(clock.dateMillis() + random.nextInt(1 << random.nextInt(16)));
            // Even seeds leave the budget ample and the clocks right, so that the service's state can grow.
            if (seed % 2 != 0 && surroundings.nextInt(10) == 0) {
                heap = HeapShares.forServiceBytes(1L << surroundings.nextInt(10, 28));
            }
            if (seed % 2 != 0 && surroundings.nextInt(30) == 0) {
                clock = clock.after(clock.dateMillis() + (surroundings.nextBoolean() ? JUMP_MILLIS : -JUMP_MILLIS));
            }
            int client = random.nextInt(SESSIONS);
            SessionAction sessionAction =
                    random.nextInt(5) == 0 ? SessionAction.values()[random.nextInt(3)] : SessionAction.NOTHING;
            long salt = random.nextLong();
            steps.add(new PlannedCommand(
                    tested.commands().apply(random),
                    queries == null ? null : queries.apply(random),
                    new CallerSession(
                            sessions[client],
                            new SessionId(sessions[client], 0),
                            SimulatedClient.identity(client),
                            SimulationSetup.MAX_REQUEST_BYTES),
                    new BatchContext(i + 1L, Digest.of(writer -> writer.putLong(salt)), clock, 1, heap),
                    sessionAction));
            sessions[client] += sessionAction == SessionAction.ENDS ? SESSIONS : 0;
        }
    }

    /** Throws an {@link AssertionError} that says what the service does wrong, if it does. */
    public void verify() {
        String deterministic = "The service is not deterministic: two new copies were sent the same requests";
        String sources =
                "Look for a clock, a random source, a hash order or a static field; Command has agreed time and randomness.";
        List<Observation> plain = run(Pass.COMMANDS_ONLY);
        compare(plain, run(Pass.COMMANDS_ONLY), deterministic, sources);
        List<Observation> queried = run(Pass.WITH_QUERIES);
        compare(
                plain,
                queried.stream().filter(observation -> !observation.ofQuery).toList(),
                "A query changes the state: two copies executed the same commands, and only one was queried",
                "Replicas answer different queries, so a query may change nothing that a result or a snapshot shows.");
        compare(queried, run(Pass.WITH_QUERIES), deterministic, sources);
        compare(
                queried,
                run(Pass.MOVING),
                "The snapshot does not round-trip: one copy was restored from another's snapshot",
                "snapshot() must write all of the state, and restore() must read all of it.");
        compare(
                queried,
                run(Pass.REWINDING),
                "restore() does not replace the whole state: one of two copies executed more, and was then restored",
                "It must discard all that the service held before.");
    }

    private void compare(List<Observation> expected, List<Observation> actual, String finding, String advice) {
        for (int i = 0; i < expected.size(); i++) {
            Observation one = expected.get(i);
            if (!one.equals(actual.get(i))) {
                throw new AssertionError(finding + ", and they differ in " + one.what + ": " + one.text + " and "
                        + actual.get(i).text + ". " + advice + " (seed " + seed + ")");
            }
        }
    }

    private List<Observation> run(Pass pass) {
        // Wait for the next millisecond. Otherwise a service that reads the clock could give the same results in two
        // passes.
        for (long start = System.currentTimeMillis(); System.currentTimeMillis() == start; ) {
            Thread.onSpinWait();
        }
        List<Observation> said = new ArrayList<>();
        Service service = tested.services().get();
        TimersAndParked timersAndParked = new TimersAndParked();
        byte[] snapshot = snapshot(service);
        said.add(new Observation("the snapshot before any command", ServiceUnderTest.describe(snapshot), false));
        for (int i = 0; i < steps.size(); i++) {
            if (pass == Pass.MOVING) {
                service = restore(tested.services().get(), snapshot);
            } else if (pass == Pass.REWINDING) {
                TimersAndParked discarded = SoloReplica.copy(timersAndParked);
                for (int ahead = i; ahead < Math.min(i + 2, steps.size()); ahead++) {
                    execute(service, discarded, ahead);
                }
                restore(service, snapshot);
            }
            String command = "command " + (i + 1) + " (" + ServiceUnderTest.describe(steps.get(i).command) + ")";
            said.add(new Observation("the result of " + command, execute(service, timersAndParked, i), false));
            said.add(new Observation(
                    "the timers and parked commands after " + command,
                    ServiceUnderTest.describe(SoloReplica.bytesOf(timersAndParked)),
                    false));
            said.add(new Observation("memoryUsed() after " + command, Long.toString(service.memoryUsed()), false));
            byte[] query = steps.get(i).query;
            if (query != null && pass != Pass.COMMANDS_ONLY) {
                said.add(new Observation(
                        "the answer to " + ServiceUnderTest.describe(query) + " after " + command,
                        query(service, i, query),
                        true));
            }
            snapshot = snapshot(service);
            said.add(new Observation("the snapshot after " + command, ServiceUnderTest.describe(snapshot), false));
        }
        return said;
    }

    /**
     * Runs one batch: the timers that are due, one command, and what its session does next. Returns a description of
     * the results.
     */
    private String execute(Service service, TimersAndParked timersAndParked, int index) {
        PlannedCommand plannedCommand = steps.get(index);
        StepRunner batch =
                new StepRunner(new GuardedService(service, () -> false), timersAndParked, plannedCommand.batchContext);
        if (index == 0) {
            batch.beginNewCluster(SoloReplica.EVERY_CLIENT);
        }
        batch.fireTimers();
        StringBuilder said = new StringBuilder(ServiceUnderTest.describe(
                batch.execute(plannedCommand.origin, index, 0, plannedCommand.command.clone())));
        if (plannedCommand.sessionAction == SessionAction.GIVES_UP) {
            batch.release(
                    plannedCommand.origin.number(),
                    IntStream.range(0, index)
                            .mapToObj(bundle -> new RequestSlot(bundle, 0))
                            .toList());
        } else if (plannedCommand.sessionAction == SessionAction.ENDS) {
            batch.end(List.of(plannedCommand.origin.number()));
        }
        for (ParkedCommand command : batch.answered()) {
            said.append(", answering command ")
                    .append(command.slot().number() + 1)
                    .append(" with ")
                    .append(ServiceUnderTest.describe(command.result()));
        }
        return said.toString();
    }

    private String query(Service service, int index, byte[] query) {
        PlannedCommand plannedCommand = steps.get(index);
        return ServiceUnderTest.describe(new GuardedService(service, () -> false)
                .query(
                        plannedCommand.origin.identity(),
                        query.clone(),
                        plannedCommand.batchContext,
                        0,
                        Integer.MAX_VALUE));
    }

    private byte[] snapshot(Service service) {
        try {
            return ServiceUnderTest.snapshot(service);
        } catch (IOException | RuntimeException e) {
            throw new AssertionError("snapshot() threw " + e + " (seed " + seed + ")", e);
        }
    }

    private Service restore(Service service, byte[] snapshot) {
        try {
            service.restore(new ByteArrayInputStream(snapshot));
            return service;
        } catch (IOException | RuntimeException e) {
            throw new AssertionError(
                    "The snapshot does not round-trip: restore() threw " + e + " on what snapshot() wrote (seed " + seed
                            + ")",
                    e);
        }
    }
}
