package io.quorate.monitor;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Records the requests and reads per second over the last five minutes, for the status page. Thread-safe. */
final class ThroughputHistory {
    static final int SECONDS = 300;

    record Point(long atMillis, double requests, double reads) {}

    private final Deque<Point> points = new ArrayDeque<>();
    private long lastMillis;
    private long lastRequests;
    private long lastReads;

    ThroughputHistory(long nowMillis) {
        lastMillis = nowMillis;
    }

    /** Takes the running totals, and adds a point if at least a second has passed since the last. */
    synchronized void onTotals(long nowMillis, long requests, long reads) {
        double seconds = (nowMillis - lastMillis) / 1000.0;
        if (seconds < 1) {
            return;
        }
        points.add(new Point(nowMillis, (requests - lastRequests) / seconds, (reads - lastReads) / seconds));
        while (nowMillis - points.getFirst().atMillis() > 1000L * SECONDS) {
            points.removeFirst();
        }
        lastMillis = nowMillis;
        lastRequests = requests;
        lastReads = reads;
    }

    /** Returns the points, oldest first. */
    synchronized List<Point> points() {
        return List.copyOf(points);
    }
}
