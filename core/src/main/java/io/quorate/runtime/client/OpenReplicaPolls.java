package io.quorate.runtime.client;

import io.quorate.QuorateException;
import io.quorate.host.ReplicaClock;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.transport.ClientTransport;
import java.util.ArrayList;
import java.util.List;

/**
 * The {@link ReplicaPoll polls} that a client has under way. It sends and repeats their questions, and passes the replicas'
 * answers to them. Only the client's event loop may use it.
 */
final class OpenReplicaPolls {
    private final ClientTransport transport;
    private final List<ReplicaPoll<?>> open = new ArrayList<>();

    OpenReplicaPolls(ClientTransport transport) {
        this.transport = transport;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    void add(List<Integer> replicas, ReplicaPoll<?> poll, long nowMillis) {
        open.add(poll);
        poll.onAsked(nowMillis);
        replicas.forEach(replica -> transport.send(replica, poll.question));
        transport.redialNow();
    }

    void onMessage(int replica, Message message, ReplicaClock clock) {
        for (ReplicaPoll<?> poll : open) {
            poll.onMessage(replica, message, clock.monotonicMillis());
        }
    }

    void onLinkUp(int replica) {
        open.stream().filter(poll -> poll.awaits(replica)).forEach(each -> transport.send(replica, each.question));
    }

    void onUnreachable(int replica) {
        open.forEach(poll -> poll.onUnreachable(replica));
    }

    void settle(long nowMillis, View known) {
        open.removeIf(poll -> poll.settle(nowMillis, known.number()));
        for (ReplicaPoll<?> poll : open) {
            poll.overdue(nowMillis).forEach(replica -> transport.send(replica, poll.question));
        }
    }

    void failAll(QuorateException failure) {
        open.forEach(poll -> poll.outcome.completeExceptionally(failure));
        open.clear();
    }
}
