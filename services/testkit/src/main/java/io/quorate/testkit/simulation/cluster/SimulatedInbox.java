package io.quorate.testkit.simulation.cluster;

import io.quorate.flowcontrol.RemoteParty;
import io.quorate.testkit.simulation.world.EventQueue;
import io.quorate.testkit.simulation.world.SimulatedLane;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;

/**
 * Messages that have reached a replica's machine and wait to be read. A simulated thread reads them in order of
 * arrival. Those of a sender that the replica has paused are held back, in order, until the pause ends, as TCP would
 * hold them.
 */
final class SimulatedInbox {
    private record Unread(long connection, Runnable read) {}

    private final EventQueue schedule;
    private final SimulatedLane lane;
    private final Map<RemoteParty, Queue<Unread>> held = new HashMap<>();

    SimulatedInbox(EventQueue schedule, SimulatedLane lane) {
        this.schedule = schedule;
        this.lane = lane;
    }

    void add(RemoteParty sender, long connection, Runnable read) {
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

    /**
     * Reports the opening or closing of a connection, in order with the messages. Messages of that connection that are
     * still held back are dropped.
     */
    void onLink(RemoteParty sender, long connection, Runnable report) {
        lane.execute(() -> {
            Queue<Unread> unread = held.get(sender);
            if (unread != null) {
                unread.removeIf(message -> message.connection == connection);
            }
            report.run();
        });
    }

    /** Reads a paused sender's messages, one in each task, because handling any of them may start a new pause. */
    private void resume(RemoteParty sender, Queue<Unread> unread) {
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
