package io.quorate.client;

import io.quorate.host.ReplicaClock;
import io.quorate.message.ClientMessage.Read;
import io.quorate.message.ReplyMessage.Answers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends queries to all replicas without ordering them, which takes one round trip. A query that no quorum answers alike
 * in time is passed on to be ordered, and its caller sees only the longer delay.
 */
final class UnorderedReads {
    private static final int FLIGHTS = 4;
    private static final int READ_BYTES = 256 * 1024;

    /**
     * How long queries wait for a quorum's connections or for a view's proof, which usually come soon, before they are
     * ordered.
     */
    private static final long QUORUM_MILLIS = 500;

    private final ReplicaClock clock;
    private final KnownReplicas replicas;
    private final Consumer<ClientCall> order;
    private final UnsentCalls backlog = new UnsentCalls();
    private final RequestWindow window = new RequestWindow();
    private final Map<Long, InFlightRead> flights = new LinkedHashMap<>();
    private long nextId;
    private @Nullable Long blockedMillis;

    UnorderedReads(ReplicaClock clock, KnownReplicas replicas, Consumer<ClientCall> order) {
        this.clock = clock;
        this.replicas = replicas;
        this.order = order;
    }

    void submit(ClientCall call) {
        backlog.add(call);
    }

    void flush() {
        if (backlog.isEmpty() || !replicas.isReachable()) {
            return;
        }
        long now = clock.monotonicMillis();
        if (!replicas.quorum().reachedBy(replicas.ready()) || replicas.isBehind()) {
            blockedMillis = blockedMillis == null ? Long.valueOf(now) : blockedMillis;
            if (now - blockedMillis >= QUORUM_MILLIS) {
                orderBacklog();
            }
            return;
        }
        blockedMillis = null;
        while (!backlog.isEmpty()
                && window.room() > 0
                && flights.size() < FLIGHTS + replicas.latency().furtherFlights()) {
            List<ClientCall> calls = backlog.take(Math.min(window.room(), Read.MOST), READ_BYTES, replicas.sizeLimit());
            if (!calls.isEmpty()) {
                window.onSent(calls.size());
                flights.put(nextId, new InFlightRead(calls, replicas, now, order));
                List<byte[]> questions =
                        calls.stream().map(call -> call.request.payload()).toList();
                replicas.broadcast(new Read(nextId++, replicas.view().number(), replicas.replier(), questions));
            }
        }
    }

    void onAnswers(int replica, Answers answers) {
        InFlightRead flight = flights.get(answers.id());
        if (flight != null) {
            flight.onAnswers(replica, answers, clock.monotonicMillis());
            retire();
        }
    }

    void onLinkDown(int replica) {
        flights.values().forEach(flight -> flight.onGone(replica));
        retire();
    }

    void onTick() {
        long now = clock.monotonicMillis();
        backlog.removeIf(call -> call.expire(now, false, replicas));
        for (InFlightRead flight : flights.values()) {
            flight.onTick(now);
            if (now - flight.sentMillis >= replicas.latency().patienceMillis()) {
                flight.giveUp();
            }
        }
        retire();
    }

    /** Passes every unfinished query on to be ordered. */
    void orderAll() {
        flights.values().forEach(InFlightRead::giveUp);
        retire();
        orderBacklog();
    }

    private void orderBacklog() {
        backlog.removeIf(call -> {
            order.accept(call);
            return true;
        });
    }

    private void retire() {
        flights.values().removeIf(flight -> {
            if (flight.isComplete()) {
                window.onEnded(flight.size(), flight.resultBytes());
            }
            return flight.isComplete();
        });
    }
}
