package io.quorate.benchmarks.speed;

import io.quorate.benchmarks.ClosedLoop;
import io.quorate.benchmarks.OpenLoop;
import io.quorate.benchmarks.Sender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * One client of a benchmarked system, with connections of its own. Every system is loaded through {@link #measure}, so
 * that all are measured by the same code.
 */
public record Session(Sender sender, Runnable closer) {
    private static final Duration RAMP = Duration.ofMillis(700);

    /** Connects the load's clients, has each make one call, measures, and closes them. */
    public static Sample measure(Load load, Supplier<Session> connector) throws InterruptedException {
        List<Session> sessions = new ArrayList<>();
        try {
            while (sessions.size() < load.clients()) {
                Session session = connector.get();
                sessions.add(session);
                session.sender().send().join();
            }
            List<Sender> senders = sessions.stream().map(Session::sender).toList();
            Duration length = Duration.ofSeconds(load.seconds());
            return Sample.of(
                    load.rate() > 0
                            ? OpenLoop.run(senders, (double) load.rate(), load.replyBytes(), RAMP, length)
                            : ClosedLoop.run(senders, load.inFlight(), load.replyBytes(), RAMP, length));
        } finally {
            sessions.forEach(session -> session.closer().run());
        }
    }
}
