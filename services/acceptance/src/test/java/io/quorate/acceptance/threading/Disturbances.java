package io.quorate.acceptance.threading;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Terms;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Interrupts, cancels and closes each blocking operation at random moments. The seed picks the operations, the
 * disturbances and their moments; how those fall among the threads and the network differs from run to run.
 */
final class Disturbances {
    private static final int WORKERS = ContractClusters.PLACES;

    private static final Set<String> CANCELLED_STATES = Set.of("57014", "08003", "HY010");

    private enum Disturbance {
        INTERRUPT,
        CANCEL,
        CLOSE
    }

    private final ContractClusters clusters;
    private final ThreadFactory threads;
    private final Map<String, LongAdder> outcomes = new ConcurrentSkipListMap<>();

    Disturbances(ContractClusters clusters, ThreadFactory threads) {
        this.clusters = clusters;
        this.threads = threads;
    }

    /** Gives how often each disturbance led to each outcome. */
    Map<String, LongAdder> run(long seed, int trials) throws Exception {
        Set<Thread> before = clientThreads();
        Map<BlockingOperation.Kind, Client> rivals = new EnumMap<>(BlockingOperation.Kind.class);
        Stream.of(BlockingOperation.Kind.values()).forEach(kind -> rivals.put(kind, clusters.client(kind)));
        List<Worker> workers = IntStream.range(0, WORKERS)
                .mapToObj(place -> new Worker(place, rivals))
                .toList();
        try {
            List<FutureTask<Void>> tasks = new ArrayList<>();
            for (Worker worker : workers) {
                tasks.add(start(() -> {
                    for (int trial = worker.place; trial < trials; trial += WORKERS) {
                        worker.trial(new SplittableRandom(seed * trials + trial));
                    }
                    return null;
                }));
            }
            for (FutureTask<Void> task : tasks) {
                task.get();
            }
            // While the clients are open, since the end of their sessions would clean up for them.
            for (BlockingOperation.Kind kind : BlockingOperation.Kind.values()) {
                clusters.awaitNothingLeft(kind);
            }
        } finally {
            workers.forEach(worker -> worker.clients.values().forEach(Client::close));
            rivals.values().forEach(Client::close);
        }
        for (Thread thread : clientThreads()) {
            if (!before.contains(thread)) {
                // Less than the time after which an idle thread of an open client ends by itself.
                thread.join(5000);
                assertThat(thread.isAlive())
                        .as("%s is left, at %s", thread, List.of(thread.getStackTrace()))
                        .isFalse();
            }
        }
        return outcomes;
    }

    private static Set<Thread> clientThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("quorate-")
                        && !thread.getName().matches("quorate-(replica|sql|\\d).*"))
                .collect(Collectors.toSet());
    }

    private FutureTask<Void> start(Callable<Void> body) {
        FutureTask<Void> task = new FutureTask<>(body);
        threads.newThread(task).start();
        return task;
    }

    /** Makes one trial after another at a place of its own. */
    private final class Worker {
        final int place;
        final Map<BlockingOperation.Kind, Client> clients = new EnumMap<>(BlockingOperation.Kind.class);
        private final Map<BlockingOperation.Kind, Client> rivals;

        Worker(int place, Map<BlockingOperation.Kind, Client> rivals) {
            this.place = place;
            this.rivals = rivals;
        }

        void trial(SplittableRandom random) throws Exception {
            BlockingOperation use =
                    List.of(BlockingOperation.values()).get(random.nextInt(BlockingOperation.values().length));
            int draw = random.nextInt(10);
            Disturbance disturbance =
                    draw == 0 ? Disturbance.CLOSE : draw < 4 ? Disturbance.CANCEL : Disturbance.INTERRUPT;
            Client client = clients.computeIfAbsent(use.kind, clusters::client);

            if (disturbance == Disturbance.CLOSE && use.takes()) {
                new TupleSpace(client).out(witness(), Terms.PLAIN.endingWithSession());
            }
            // Holding it first also shows that the last trial has left it free.
            Optional<BlockingOperation.Held> rival =
                    use.is(BlockingOperation.Trait.EXCLUSIVE) ? Optional.of(holdAsRival(use)) : Optional.empty();
            int order = random.nextInt(3);
            if (order == 0) {
                release(rival);
            }
            BlockingOperation.Attempt attempt = attempt(client);
            FutureTask<Void> operation = new FutureTask<>(() -> operate(use, attempt, disturbance), null);
            Thread thread = threads.newThread(operation);
            thread.start();
            pause(random);
            FutureTask<Void> crossing = start(() -> order == 1 ? release(rival) : null);
            pause(random);
            switch (disturbance) {
                case INTERRUPT -> thread.interrupt();
                case CANCEL -> attempt.cancelled().complete(null);
                case CLOSE -> clients.remove(use.kind).close();
            }
            pause(random);
            if (order == 2) {
                release(rival);
            }
            crossing.get();
            operation.get(ContractClusters.PATIENT.toSeconds(), TimeUnit.SECONDS);
            if (disturbance == Disturbance.CLOSE && use.takes()) {
                replaceTakenTuple();
            }
        }

        private BlockingOperation.Attempt attempt(Client client) {
            return new BlockingOperation.Attempt(
                    client,
                    ContractClusters.place(place),
                    ContractClusters.LONG_LEASE,
                    ContractClusters.PATIENT,
                    new CompletableFuture<>());
        }

        private BlockingOperation.Held holdAsRival(BlockingOperation use) throws Exception {
            return use.hold(attempt(rivals.get(use.kind)))
                    .orElseThrow(() -> new AssertionError(use + " finds its place still held"));
        }

        private Tuple witness() {
            return Tuple.of("witness", place);
        }

        /** A client that is closed may have taken the tuple, or be putting it back. So its session must end first. */
        private void replaceTakenTuple() {
            TupleSpace space = new TupleSpace(rivals.get(BlockingOperation.Kind.TUPLES));
            Tuple job = ContractClusters.job(ContractClusters.place(place));
            ContractClusters.await(
                    "the closed session has ended",
                    () -> space.rdp(Pattern.exactly(witness())).isEmpty());
            space.cas(Pattern.exactly(job), job);
        }

        private void operate(BlockingOperation use, BlockingOperation.Attempt attempt, Disturbance disturbance) {
            String outcome;
            try {
                Optional<BlockingOperation.Held> held = use.hold(attempt);
                release(held);
                outcome = held.isPresent() ? "held" : "nothing";
            } catch (Exception e) {
                if (!isDocumented(e, disturbance)) {
                    throw new AssertionError(use + " ended in this after " + disturbance, e);
                }
                outcome = e.getClass().getSimpleName();
            }
            outcomes.computeIfAbsent(disturbance + " " + outcome, first -> new LongAdder())
                    .increment();
        }
    }

    private static boolean isDocumented(Exception failure, Disturbance disturbance) {
        boolean flagKept = Thread.currentThread().isInterrupted();
        return switch (disturbance) {
            case INTERRUPT ->
                failure instanceof InterruptedException
                        || (flagKept
                                && (failure instanceof RefusedException
                                        || (failure instanceof SQLException sql && "57014".equals(sql.getSQLState()))));
            case CANCEL -> failure instanceof SQLException sql && CANCELLED_STATES.contains(sql.getSQLState());
            case CLOSE ->
                failure instanceof RefusedException
                        || failure instanceof UnavailableException
                        || failure instanceof SQLException;
        };
    }

    private static Void release(Optional<BlockingOperation.Held> held) throws Exception {
        if (held.isPresent()) {
            held.get().release().close();
        }
        return null;
    }

    /** From none to 30 ms, with each order of magnitude as likely as the next. */
    private static void pause(SplittableRandom random) {
        LockSupport.parkNanos((long) Math.pow(10, random.nextDouble(3, 7.5)));
    }
}
