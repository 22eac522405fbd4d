package io.quorate.client;

import io.quorate.QuorateException;
import io.quorate.chain.Limits;
import io.quorate.host.Clock;
import io.quorate.message.ClientMessage.Direct;
import io.quorate.message.ReplyMessage.DirectReply;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Sends direct calls, each to the one replica that it names, and accepts that replica's answer without a vote. A direct
 * call is never sent twice, because its effects belong to one connection. If the connection is lost, the call fails.
 */
final class DirectLines {
    private static final long FLIGHT_BYTES = 8L * Limits.MIB;

    /** How long a call waits for its replica while others are ready, unless connecting to it has already failed. */
    private static final long READY_MILLIS = 2000;

    private static final class Line {
        final Backlog backlog = new Backlog();
        final Map<Long, Call> sent = new LinkedHashMap<>();
        long sentBytes;
        boolean unreachable;
        int ticksUnready;
    }

    private final Clock clock;
    private final Group group;
    private final Map<Integer, Line> lines = new TreeMap<>();
    private long nextId;

    DirectLines(Clock clock, Group group) {
        this.clock = clock;
        this.group = group;
    }

    void submit(int replica, Call call) {
        if (group.view().member(replica) == null) {
            call.abandon("Replica " + replica + " is not among " + group.view().ids(), false);
        } else {
            line(replica).backlog.add(call);
        }
    }

    private Line line(int replica) {
        return lines.computeIfAbsent(replica, first -> new Line());
    }

    void flush() {
        lines.forEach((replica, line) -> {
            if (line.backlog.isEmpty()) {
                return;
            }
            if (group.ready().contains(replica)) {
                send(replica, line);
            } else if (line.unreachable || line.ticksUnready > READY_MILLIS / ClientNode.TICK_MILLIS) {
                failBacklog(line, call -> call.abandon("Replica " + replica + " cannot be reached", false));
            }
        });
    }

    private void send(int replica, Line line) {
        while (!line.backlog.isEmpty() && line.sent.size() < Direct.MOST_UNANSWERED && line.sentBytes < FLIGHT_BYTES) {
            for (Call call : line.backlog.take(1, 0, group.sizeLimit())) {
                line.sent.put(nextId, call);
                line.sentBytes += call.bytes();
                group.send(replica, new Direct(nextId++, call.request.payload()));
            }
        }
    }

    void onReply(int replica, DirectReply reply) {
        Line line = line(replica);
        Call call = line.sent.remove(reply.id());
        if (call != null) {
            line.sentBytes -= call.bytes();
            if (reply.result() == null) {
                call.abandon("Replica " + replica + " is recovering, overloaded or out of touch with a quorum", false);
            } else {
                call.end(reply.result());
            }
        }
    }

    void onLink(int replica, boolean up) {
        Line line = line(replica);
        line.unreachable = !up;
        line.ticksUnready = 0;
        failSent(line, "The connection to replica " + replica + " was lost");
    }

    void onUnreachable(int replica) {
        line(replica).unreachable = true;
    }

    void onTick() {
        long now = clock.monotonicMillis();
        lines.forEach((replica, line) -> {
            boolean waits = !line.backlog.isEmpty() && group.isReachable();
            line.ticksUnready = group.ready().contains(replica) ? 0 : line.ticksUnready + (waits ? 1 : 0);
            line.backlog.removeIf(call -> call.expire(now, false, group));
            if (line.sent.values().removeIf(call -> call.expire(now, true, group))) {
                line.sentBytes =
                        line.sent.values().stream().mapToLong(Call::bytes).sum();
            }
        });
    }

    void failUnsent(QuorateException failure) {
        lines.values().forEach(line -> failBacklog(line, call -> call.end(failure)));
    }

    /** Fails every call, because the client is closed or denied. */
    void failAll(QuorateException unsent, String cause) {
        for (Line line : lines.values()) {
            failBacklog(line, call -> call.end(unsent));
            failSent(line, cause);
        }
    }

    private static void failBacklog(Line line, Consumer<Call> failing) {
        line.backlog.removeIf(call -> {
            failing.accept(call);
            return true;
        });
    }

    private static void failSent(Line line, String cause) {
        line.sent.values().forEach(call -> call.abandon(cause, true));
        line.sent.clear();
        line.sentBytes = 0;
    }
}
