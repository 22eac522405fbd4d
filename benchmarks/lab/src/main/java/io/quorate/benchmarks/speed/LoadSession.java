package io.quorate.benchmarks.speed;

import io.quorate.benchmarks.ClosedLoop;
import io.quorate.benchmarks.OpenLoop;
import io.quorate.benchmarks.RequestSender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * One client of a benchmarked system, with connections of its own. Every system is loaded through {@link #measure}, so
 * that all are measured by the same code.
 */
public record LoadSession(RequestSender sender, Runnable closer) {
    private static final Duration RAMP = Duration.ofMillis(700);

    /** Connects the load's clients, has each make one call, measures, and closes them. */
    public static SpeedSample measure(LoadSpec load, Supplier<LoadSession> connector) throws InterruptedException {
        List<LoadSession> sessions = new ArrayList<>();
        try {
            while (sessions.size() < load.clients()) {
                LoadSession session = connector.get();
                sessions.add(session);
                session.sender().send().join();
            }
            List<RequestSender> senders =
                    sessions.stream().map(LoadSession::sender).toList();
            Duration length = Duration.ofSeconds(load.seconds());
            return SpeedSample.of(
                    load.rate() > 0
                            ? OpenLoop.run(senders, (double) load.rate(), load.replyBytes(), RAMP, length)
                            : ClosedLoop.run(senders, load.inFlight(), load.replyBytes(), RAMP, length));
        } finally {
            sessions.forEach(session -> session.closer().run());
        }
    }
}
