package io.quorate.testkit.simulation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;

/** Runs seeds, a stride apart, on several threads. Runs share nothing, so the number of threads changes no result. */
final class Seeds {
    /** How far the other threads may get ahead of one long run. */
    private static final int AHEAD_PER_THREAD = 32;

    private Seeds() {}

    /** Hands over the runs in the order of their seeds, for as long as the taker returns true. */
    static void run(long from, int stride, long runs, int threads, Predicate<RandomRun> taker) {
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
