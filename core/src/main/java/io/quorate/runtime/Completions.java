package io.quorate.runtime;

import io.quorate.QuorateException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Hands finished futures from the event loop to the thread that completes them, a burst at a time. A call keeps its
 * room until its burst's turn, so slow actions slow the callers and results never pile up.
 */
final class Completions {
    private final Reach reach;
    private final Consumer<List<Runnable>> completer;
    private List<FutureCall> burst = new ArrayList<>();

    Completions(Reach reach, Consumer<List<Runnable>> completer) {
        this.reach = reach;
        this.completer = completer;
    }

    QuorateException explain(QuorateException failure) {
        return reach.explain(failure);
    }

    /** On the event loop. */
    void add(FutureCall call) {
        burst.add(call);
    }

    /** On the event loop, at the end of a burst. */
    void flush() {
        if (!burst.isEmpty()) {
            List<FutureCall> calls = burst;
            burst = new ArrayList<>();
            List<Runnable> tasks = new ArrayList<>(calls.size() + 1);
            tasks.add(() -> giveBackRoom(calls));
            tasks.addAll(calls);
            completer.accept(tasks);
        }
    }

    private static void giveBackRoom(List<FutureCall> calls) {
        for (int from = 0, to = 0; from < calls.size(); from = to) {
            Room room = calls.get(from).room;
            int weight = 0;
            for (; to < calls.size() && calls.get(to).room == room; to++) {
                weight += calls.get(to).weight;
            }
            room.giveBack(to - from, weight);
        }
    }
}
