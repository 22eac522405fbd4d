package io.quorate.runtime.client;

import io.quorate.QuorateException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Collects the calls that finish during one burst on the event loop, and hands them together to the thread that
 * completes their futures.
 *
 * <p>A call keeps its share of the in-flight limit until that thread reaches its burst. Slow chained actions therefore
 * slow the callers down, and finished results cannot pile up without bound.
 */
final class FutureCompleter {
    private final Reachability reachability;
    private final Consumer<List<Runnable>> executor;
    private List<FutureCall> burst = new ArrayList<>();

    FutureCompleter(Reachability reachability, Consumer<List<Runnable>> executor) {
        this.reachability = reachability;
        this.executor = executor;
    }

    QuorateException explain(QuorateException failure) {
        return reachability.explain(failure);
    }

    /** Adds a finished call to the current burst. Only the event loop may call this. */
    void add(FutureCall call) {
        burst.add(call);
    }

    /** Hands the current burst over. The event loop calls this at the end of each burst. */
    void flush() {
        if (!burst.isEmpty()) {
            List<FutureCall> calls = burst;
            burst = new ArrayList<>();
            List<Runnable> tasks = new ArrayList<>(calls.size() + 1);
            tasks.add(() -> releaseCapacity(calls));
            tasks.addAll(calls);
            executor.accept(tasks);
        }
    }

    private static void releaseCapacity(List<FutureCall> calls) {
        for (int from = 0, to = 0; from < calls.size(); from = to) {
            InFlightLimit limit = calls.get(from).limit;
            int weight = 0;
            for (; to < calls.size() && calls.get(to).limit == limit; to++) {
                weight += calls.get(to).weight;
            }
            limit.giveBack(to - from, weight);
        }
    }
}
