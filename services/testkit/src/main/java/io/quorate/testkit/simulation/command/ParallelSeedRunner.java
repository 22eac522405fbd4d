package io.quorate.testkit.simulation.command;

import io.quorate.testkit.simulation.random.RandomRun;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;

/**
 * Runs a series of evenly spaced seeds on several threads. Runs share no state, so the number of threads changes no
 * result.
 */
public final class ParallelSeedRunner {
    /** How many runs may be started for each thread while the oldest is unfinished. */
    private static final int AHEAD_PER_THREAD = 32;

    private ParallelSeedRunner() {}

    /** Passes the finished runs to {@code taker} in the order of their seeds, until it returns false. */
    public static void run(long from, int stride, long runs, int threads, Predicate<RandomRun> taker) {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            Deque<CompletableFuture<RandomRun>> started = new ArrayDeque<>();
            long next = from;
            do {
                while (next < from + stride * runs && started.size() < threads * AHEAD_PER_THREAD) {
                    long seed = next;
                    next += stride;
                    started.add(CompletableFuture.supplyAsync(() -> RandomRun.of(seed, false), pool));
                }
            } while (!started.isEmpty() && taker.test(started.removeFirst().join()));
        } finally {
            pool.shutdownNow();
        }
    }
}
