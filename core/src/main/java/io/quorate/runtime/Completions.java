package io.quorate.runtime;

import io.quorate.QuorateException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Completes futures in bursts on a thread of their own, so that no chained action holds up the event loop. A call
 * keeps its room until its burst's turn, so slow actions slow the callers and results never pile up.
 */
final class Completions {
    private static final Logger LOG = LoggerFactory.getLogger(Completions.class);

    /** How long closing waits for chained actions. */
    private static final long CLOSING_MILLIS = 2000;

    private final Lane lane =
            new Lane("quorate-client-futures", true, failure -> LOG.error("Futures could not be completed", failure));
    private final Reach reach;
    private List<FutureCall> burst = new ArrayList<>();

    Completions(Reach reach) {
        this.reach = reach;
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
            lane.execute(() -> complete(calls));
        }
    }

    boolean isCurrent() {
        return lane.isCurrent();
    }

    void close() {
        lane.close(CLOSING_MILLIS);
    }

    private static void complete(List<FutureCall> calls) {
        for (int from = 0, to = 0; from < calls.size(); from = to) {
            Room room = calls.get(from).room;
            int weight = 0;
            for (; to < calls.size() && calls.get(to).room == room; to++) {
                weight += calls.get(to).weight;
            }
            room.giveBack(to - from, weight);
        }
        calls.forEach(FutureCall::complete);
    }
}
