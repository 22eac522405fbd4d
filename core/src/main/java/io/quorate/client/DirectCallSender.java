package io.quorate.client;

import io.quorate.QuorateException;
import io.quorate.host.ReplicaClock;
import io.quorate.message.ClientMessage.Direct;
import io.quorate.message.ReplyMessage.DirectReply;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Sends direct calls, each to the one replica that it names, and accepts that replica's answer without a vote. A direct
 * call is never sent twice, because its effects belong to one connection. If the connection is lost, the call fails.
 */
final class DirectCallSender {
    private static final long FLIGHT_BYTES = 8L * ProtocolLimits.MIB;

    /** How long a call waits for its replica while others are ready, unless connecting to it has already failed. */
    private static final long READY_MILLIS = 2000;

    private static final class ReplicaCalls {
        final UnsentCalls backlog = new UnsentCalls();
        final Map<Long, ClientCall> sent = new LinkedHashMap<>();
        long sentBytes;
        boolean unreachable;
        int ticksUnready;
    }

    private final ReplicaClock clock;
    private final KnownReplicas replicas;
    private final Map<Integer, ReplicaCalls> lines = new TreeMap<>();
    private long nextId;

    DirectCallSender(ReplicaClock clock, KnownReplicas replicas) {
        this.clock = clock;
        this.replicas = replicas;
    }

    void submit(int replica, ClientCall call) {
        if (replicas.view().member(replica) == null) {
            call.abandon(
                    "Replica " + replica + " is not among " + replicas.view().ids(), false);
        } else {
            line(replica).backlog.add(call);
        }
    }

    private ReplicaCalls line(int replica) {
        return lines.computeIfAbsent(replica, first -> new ReplicaCalls());
    }

    void flush() {
        lines.forEach((replica, line) -> {
            if (line.backlog.isEmpty()) {
                return;
            }
            if (replicas.ready().contains(replica)) {
                send(replica, line);
            } else if (line.unreachable || line.ticksUnready > READY_MILLIS / ClientNode.TICK_MILLIS) {
                failBacklog(line, call -> call.abandon("Replica " + replica + " cannot be reached", false));
            }
        });
    }

    private void send(int replica, ReplicaCalls line) {
        while (!line.backlog.isEmpty() && line.sent.size() < Direct.MOST_UNANSWERED && line.sentBytes < FLIGHT_BYTES) {
            for (ClientCall call : line.backlog.take(1, 0, replicas.sizeLimit())) {
                line.sent.put(nextId, call);
                line.sentBytes += call.bytes();
                replicas.send(replica, new Direct(nextId++, call.request.payload()));
            }
        }
    }

    void onReply(int replica, DirectReply reply) {
        ReplicaCalls line = line(replica);
        ClientCall call = line.sent.remove(reply.id());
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
        ReplicaCalls line = line(replica);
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
            boolean waits = !line.backlog.isEmpty() && replicas.isReachable();
            line.ticksUnready = replicas.ready().contains(replica) ? 0 : line.ticksUnready + (waits ? 1 : 0);
            line.backlog.removeIf(call -> call.expire(now, false, replicas));
            if (line.sent.values().removeIf(call -> call.expire(now, true, replicas))) {
                line.sentBytes =
                        line.sent.values().stream().mapToLong(ClientCall::bytes).sum();
            }
        });
    }

    void failUnsent(QuorateException failure) {
        lines.values().forEach(line -> failBacklog(line, call -> call.end(failure)));
    }

    /** Fails every call, because the client is closed or denied. */
    void failAll(QuorateException unsent, String cause) {
        for (ReplicaCalls line : lines.values()) {
            failBacklog(line, call -> call.end(unsent));
            failSent(line, cause);
        }
    }

    private static void failBacklog(ReplicaCalls line, Consumer<ClientCall> failing) {
        line.backlog.removeIf(call -> {
            failing.accept(call);
            return true;
        });
    }

    private static void failSent(ReplicaCalls line, String cause) {
        line.sent.values().forEach(call -> call.abandon(cause, true));
        line.sent.clear();
        line.sentBytes = 0;
    }
}
