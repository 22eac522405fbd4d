package io.quorate.testkit.simulation;

import io.quorate.flow.Party;
import io.quorate.testkit.simulation.world.Schedule;
import io.quorate.testkit.simulation.world.SimulatedLane;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;

/** The messages that have reached a replica's machine. A lane reads them in turn, but for those of paused senders. */
final class Inbox {
    private record Unread(long connection, Runnable read) {}

    private final Schedule schedule;
    private final SimulatedLane lane;
    private final Map<Party, Queue<Unread>> held = new HashMap<>();

    Inbox(Schedule schedule, SimulatedLane lane) {
        this.schedule = schedule;
        this.lane = lane;
    }

    void add(Party sender, long connection, Runnable read) {
        lane.execute(() -> {
            Queue<Unread> unread = held.isEmpty() ? null : held.get(sender);
            if (unread == null && sender.pausedMillis(schedule.millis()) == 0) {
                read.run();
                return;
            }
            if (unread == null) {
                unread = new ArrayDeque<>();
                held.put(sender, unread);
                resume(sender, unread);
            }
            unread.add(new Unread(connection, read));
        });
    }

    /** Reports a connection's opening or closing in its turn. What a closed connection has left unread is lost. */
    void onLink(Party sender, long connection, Runnable report) {
        lane.execute(() -> {
            Queue<Unread> unread = held.get(sender);
            if (unread != null) {
                unread.removeIf(message -> message.connection == connection);
            }
            report.run();
        });
    }

    /** Reads one message in each turn of the lane, since any of them may bring a new pause. */
    private void resume(Party sender, Queue<Unread> unread) {
        lane.execute(() -> {
            long pausedMillis = sender.pausedMillis(schedule.millis());
            if (pausedMillis > 0) {
                schedule.afterMillis(pausedMillis, () -> resume(sender, unread));
            } else if (unread.isEmpty()) {
                held.remove(sender);
            } else {
                unread.remove().read.run();
                resume(sender, unread);
            }
        });
    }
}
