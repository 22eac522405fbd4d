package io.quorate.testkit;

import static java.util.Objects.requireNonNull;

import io.quorate.Service;
import io.quorate.testkit.simulation.DeterminismCheck;
import io.quorate.testkit.simulation.random.RandomRun;
import io.quorate.testkit.simulation.service.ServiceUnderTest;
import io.quorate.testkit.simulation.world.InvariantViolation;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Tests that a service keeps the promises of {@link Service}, with any test framework and no sockets or files.
 * Immutable.
 *
 * <pre>{@code
 * ServiceCheck.of(Counter::new, random -> new byte[] {(byte) random.nextInt(10)})
 *         .queries(random -> new byte[0])
 *         .run();
 * }</pre>
 *
 * <p>For each seed, copies of the service first run the same requests on their own, which finds and names
 * nondeterminism, a query that changes the state, and a snapshot that does not round-trip. Then the service runs in a
 * simulated cluster whose networks, processes and disks fail and whose replicas lie, and its copies must still agree,
 * on one order of all calls that is linearizable. In both, timers fire, parked commands are answered or abandoned, and
 * sessions end. With odd seeds the memory budget rises and falls, down to 1 KiB, and the clocks jump while the copies
 * are on their own, and {@link Service#memoryUsed} must be alike in all of them. Direct calls are not made.
 */
public final class ServiceCheck {
    private final ServiceUnderTest tested;
    private final long firstSeed;
    private final int seeds;

    private ServiceCheck(ServiceUnderTest tested, long firstSeed, int seeds) {
        this.tested = tested;
        this.firstSeed = firstSeed;
        this.seeds = seeds;
    }

    /**
     * Makes a check of ten seeds, without queries.
     *
     * @param services makes a new, empty copy at each call; all are closed after each seed
     * @param commands makes a command of at most 1 MiB, from nothing but the random source that it is given
     */
    public static ServiceCheck of(Supplier<? extends Service> services, Function<RandomGenerator, byte[]> commands) {
        return new ServiceCheck(new ServiceUnderTest(requireNonNull(services), requireNonNull(commands), null), 0, 10);
    }

    /** Returns a check that also sends queries, which are made as the commands are. */
    public ServiceCheck queries(Function<RandomGenerator, byte[]> queries) {
        return new ServiceCheck(
                new ServiceUnderTest(tested.services(), tested.commands(), requireNonNull(queries)), firstSeed, seeds);
    }

    /**
     * Returns a check that runs {@code count} consecutive seeds, starting at {@code first}. A failure names its seed,
     * and {@code seeds(seed, 1)} repeats it.
     *
     * @throws IllegalArgumentException if the count is less than 1
     */
    public ServiceCheck seeds(long first, int count) {
        if (count < 1) {
            throw new IllegalArgumentException("A check needs at least one seed, not " + count);
        }
        return new ServiceCheck(tested, first, count);
    }

    /**
     * Runs the check on the calling thread.
     *
     * @throws AssertionError that says what went wrong, and with which seed
     */
    public void run() {
        for (int i = 0; i < seeds; i++) {
            long seed = firstSeed + i;
            try (Copies copies = new Copies()) {
                ServiceUnderTest tracked = new ServiceUnderTest(copies::next, tested.commands(), tested.queries());
                new DeterminismCheck(tracked, seed).verify();
                InvariantViolation violation =
                        RandomRun.withService(tracked, seed).violation();
                if (violation != null) {
                    throw new AssertionError(
                            "In a simulated cluster with faults: " + violation.getMessage() + " (seed " + seed + ")",
                            violation);
                }
            }
        }
    }

    /**
     * Remembers every copy of the service that one seed has made, to refuse a copy that is handed out twice and to
     * close them all.
     */
    private final class Copies implements AutoCloseable {
        private final Set<Service> made = Collections.newSetFromMap(new IdentityHashMap<>());

        Service next() {
            Service copy = tested.services().get();
            if (!made.add(copy)) {
                throw new AssertionError(
                        "The supplier returned the same service twice; it must make a new copy each time");
            }
            return copy;
        }

        @Override
        public void close() {
            for (Service copy : made) {
                try {
                    copy.close();
                } catch (RuntimeException e) {
                    throw new AssertionError("close() threw " + e, e);
                }
            }
        }
    }
}
