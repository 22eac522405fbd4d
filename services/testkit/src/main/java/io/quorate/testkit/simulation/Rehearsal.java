package io.quorate.testkit.simulation;

import io.quorate.Service;
import io.quorate.chain.HeapShares;
import io.quorate.chain.SessionId;
import io.quorate.chain.Slot;
import io.quorate.crypto.Digest;
import io.quorate.execution.Agenda;
import io.quorate.execution.GuardedService;
import io.quorate.execution.Moment;
import io.quorate.execution.Origin;
import io.quorate.execution.Parked;
import io.quorate.execution.Steps;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.AgreedClock;
import io.quorate.testkit.solo.Solo;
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
public final class Rehearsal {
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
    private enum Sequel {
        NOTHING,
        GIVES_UP,
        ENDS
    }

    private record Step(byte[] command, byte @Nullable [] query, Origin origin, Moment moment, Sequel sequel) {}

    private record Said(String what, String text, boolean ofQuery) {}

    private final Guest guest;
    private final long seed;
    private final List<Step> steps = new ArrayList<>();

    public Rehearsal(Guest guest, long seed) {
        this.guest = guest;
        this.seed = seed;
        SplittableRandom random = new SplittableRandom(seed);
        Function<RandomGenerator, byte[]> queries = guest.queries();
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
            Sequel sequel = random.nextInt(5) == 0 ? Sequel.values()[random.nextInt(3)] : Sequel.NOTHING;
            long salt = random.nextLong();
            steps.add(new Step(
                    guest.commands().apply(random),
                    queries == null ? null : queries.apply(random),
                    new Origin(
                            sessions[client],
                            new SessionId(sessions[client], 0),
                            SimulatedClient.identity(client),
                            Setup.MAX_REQUEST_BYTES),
                    new Moment(i + 1L, Digest.of(sink -> sink.putLong(salt)), clock, 1, heap),
                    sequel));
            sessions[client] += sequel == Sequel.ENDS ? SESSIONS : 0;
        }
    }

    /** Throws an {@link AssertionError} that says what the service does wrong, if it does. */
    public void verify() {
        String deterministic = "The service is not deterministic: two new copies were sent the same requests";
        String sources =
                "Look for a clock, a random source, a hash order or a static field; Command has agreed time and randomness.";
        List<Said> plain = run(Pass.COMMANDS_ONLY);
        compare(plain, run(Pass.COMMANDS_ONLY), deterministic, sources);
        List<Said> queried = run(Pass.WITH_QUERIES);
        compare(
                plain,
                queried.stream().filter(said -> !said.ofQuery).toList(),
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

    private void compare(List<Said> expected, List<Said> actual, String finding, String advice) {
        for (int i = 0; i < expected.size(); i++) {
            Said one = expected.get(i);
            if (!one.equals(actual.get(i))) {
                throw new AssertionError(finding + ", and they differ in " + one.what + ": " + one.text + " and "
                        + actual.get(i).text + ". " + advice + " (seed " + seed + ")");
            }
        }
    }

    private List<Said> run(Pass pass) {
        // Wait for the next millisecond. Otherwise a service that reads the clock could give the same results in two
        // passes.
        for (long start = System.currentTimeMillis(); System.currentTimeMillis() == start; ) {
            Thread.onSpinWait();
        }
        List<Said> said = new ArrayList<>();
        Service service = guest.services().get();
        Agenda agenda = new Agenda();
        byte[] snapshot = snapshot(service);
        said.add(new Said("the snapshot before any command", Guest.describe(snapshot), false));
        for (int i = 0; i < steps.size(); i++) {
            if (pass == Pass.MOVING) {
                service = restore(guest.services().get(), snapshot);
            } else if (pass == Pass.REWINDING) {
                Agenda discarded = Solo.copy(agenda);
                for (int ahead = i; ahead < Math.min(i + 2, steps.size()); ahead++) {
                    execute(service, discarded, ahead);
                }
                restore(service, snapshot);
            }
            String command = "command " + (i + 1) + " (" + Guest.describe(steps.get(i).command) + ")";
            said.add(new Said("the result of " + command, execute(service, agenda, i), false));
            said.add(new Said(
                    "the timers and parked commands after " + command, Guest.describe(Solo.bytesOf(agenda)), false));
            said.add(new Said("memoryUsed() after " + command, Long.toString(service.memoryUsed()), false));
            byte[] query = steps.get(i).query;
            if (query != null && pass != Pass.COMMANDS_ONLY) {
                said.add(new Said(
                        "the answer to " + Guest.describe(query) + " after " + command,
                        query(service, i, query),
                        true));
            }
            snapshot = snapshot(service);
            said.add(new Said("the snapshot after " + command, Guest.describe(snapshot), false));
        }
        return said;
    }

    /**
     * Runs one batch: the timers that are due, one command, and what its session does next. Returns a description of
     * the results.
     */
    private String execute(Service service, Agenda agenda, int index) {
        Step step = steps.get(index);
        Steps batch = new Steps(new GuardedService(service, () -> false), agenda, step.moment);
        if (index == 0) {
            batch.beginNewCluster(Solo.EVERY_CLIENT);
        }
        batch.fireTimers();
        StringBuilder said =
                new StringBuilder(Guest.describe(batch.execute(step.origin, index, 0, step.command.clone())));
        if (step.sequel == Sequel.GIVES_UP) {
            batch.release(
                    step.origin.number(),
                    IntStream.range(0, index)
                            .mapToObj(bundle -> new Slot(bundle, 0))
                            .toList());
        } else if (step.sequel == Sequel.ENDS) {
            batch.end(List.of(step.origin.number()));
        }
        for (Parked command : batch.answered()) {
            said.append(", answering command ")
                    .append(command.slot().number() + 1)
                    .append(" with ")
                    .append(Guest.describe(command.result()));
        }
        return said.toString();
    }

    private String query(Service service, int index, byte[] query) {
        Step step = steps.get(index);
        return Guest.describe(new GuardedService(service, () -> false)
                .query(step.origin.identity(), query.clone(), step.moment, 0, Integer.MAX_VALUE));
    }

    private byte[] snapshot(Service service) {
        try {
            return Guest.snapshot(service);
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
