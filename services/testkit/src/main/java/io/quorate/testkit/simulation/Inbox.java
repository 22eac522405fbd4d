package io.quorate.testkit.simulation;

import io.quorate.testkit.simulation.world.Schedule;
import io.quorate.testkit.simulation.world.SimulatedLane;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;

/** The messages that have reached a replica's machine. A lane reads them in turn, but for those of paused senders. */
final class Inbox {
    private record Unread(long connection, Runnable read) {}

    private static final class Paused {
        final Queue<Unread> unread = new ArrayDeque<>();
        long untilMicros;
    }

    private final Schedule schedule;
    private final SimulatedLane lane;
    private final Map<Object, Paused> paused = new HashMap<>();

    Inbox(Schedule schedule, SimulatedLane lane) {
        this.schedule = schedule;
        this.lane = lane;
    }

    /** The sender is a peer's id or a client's identity, so a pause holds all of its connections. */
    void add(Object sender, long connection, Runnable read) {
        lane.execute(() -> {
            Paused held = paused.isEmpty() ? null : paused.get(sender);
            if (held == null) {
                read.run();
            } else {
                held.unread.add(new Unread(connection, read));
            }
        });
    }

    /** Reports a connection's opening or closing in its turn. What a closed connection has left unread is lost. */
    void onLink(Object sender, long connection, Runnable report) {
        lane.execute(() -> {
            Paused held = paused.get(sender);
            if (held != null) {
                held.unread.removeIf(message -> message.connection == connection);
            }
            report.run();
        });
    }

    void pause(Object sender, long millis) {
        Paused held = paused.get(sender);
        if (held == null) {
            Paused begun = new Paused();
            paused.put(sender, begun);
            schedule.afterMillis(millis, () -> resume(sender, begun));
            held = begun;
        }
        held.untilMicros = Math.max(held.untilMicros, schedule.micros() + millis * 1000);
    }

    /** Reads one message in each turn of the lane, since any of them may bring a new pause. */
    private void resume(Object sender, Paused held) {
        lane.execute(() -> {
            if (schedule.micros() < held.untilMicros) {
                schedule.afterMicros(held.untilMicros - schedule.micros(), () -> resume(sender, held));
            } else if (held.unread.isEmpty()) {
                paused.remove(sender);
            } else {
                held.unread.remove().read.run();
                resume(sender, held);
            }
        });
    }
}
