package io.quorate.runtime;

import io.quorate.QuorateException;
import io.quorate.host.Clock;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.transport.ClientTransport;
import java.util.ArrayList;
import java.util.List;

/**
 * The {@link Inquiry polls} that a client has under way. It sends and repeats their questions, and passes the replicas'
 * answers to them. Only the client's event loop may use it.
 */
final class Inquiries {
    private final ClientTransport transport;
    private final List<Inquiry<?>> open = new ArrayList<>();

    Inquiries(ClientTransport transport) {
        this.transport = transport;
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    void add(List<Integer> replicas, Inquiry<?> inquiry, long nowMillis) {
        open.add(inquiry);
        inquiry.onAsked(nowMillis);
        replicas.forEach(replica -> transport.send(replica, inquiry.question));
        transport.hurry();
    }

    void onMessage(int replica, Message message, Clock clock) {
        for (Inquiry<?> inquiry : open) {
            inquiry.onMessage(replica, message, clock.monotonicMillis());
        }
    }

    void onLinkUp(int replica) {
        open.stream()
                .filter(inquiry -> inquiry.awaits(replica))
                .forEach(each -> transport.send(replica, each.question));
    }

    void onUnreachable(int replica) {
        open.forEach(inquiry -> inquiry.onUnreachable(replica));
    }

    void settle(long nowMillis, View known) {
        open.removeIf(inquiry -> inquiry.settle(nowMillis, known.number()));
        for (Inquiry<?> inquiry : open) {
            inquiry.overdue(nowMillis).forEach(replica -> transport.send(replica, inquiry.question));
        }
    }

    void failAll(QuorateException failure) {
        open.forEach(inquiry -> inquiry.outcome.completeExceptionally(failure));
        open.clear();
    }
}
