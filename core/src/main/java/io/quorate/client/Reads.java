package io.quorate.client;

import io.quorate.host.Clock;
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
final class Reads {
    private static final int FLIGHTS = 4;
    private static final int READ_BYTES = 256 * 1024;

    /**
     * How long queries wait for a quorum's connections or for a view's proof, which usually come soon, before they are
     * ordered.
     */
    private static final long QUORUM_MILLIS = 500;

    private final Clock clock;
    private final Group group;
    private final Consumer<Call> order;
    private final Backlog backlog = new Backlog();
    private final Window window = new Window();
    private final Map<Long, ReadFlight> flights = new LinkedHashMap<>();
    private long nextId;
    private @Nullable Long blockedMillis;

    Reads(Clock clock, Group group, Consumer<Call> order) {
        this.clock = clock;
        this.group = group;
        this.order = order;
    }

    void submit(Call call) {
        backlog.add(call);
    }

    void flush() {
        if (backlog.isEmpty() || !group.isReachable()) {
            return;
        }
        long now = clock.monotonicMillis();
        if (!group.quorum().reachedBy(group.ready()) || group.isBehind()) {
            blockedMillis = blockedMillis == null ? Long.valueOf(now) : blockedMillis;
            if (now - blockedMillis >= QUORUM_MILLIS) {
                orderBacklog();
            }
            return;
        }
        blockedMillis = null;
        while (!backlog.isEmpty()
                && window.room() > 0
                && flights.size() < FLIGHTS + group.distance().furtherFlights()) {
            List<Call> calls = backlog.take(Math.min(window.room(), Read.MOST), READ_BYTES, group.sizeLimit());
            if (!calls.isEmpty()) {
                window.onSent(calls.size());
                flights.put(nextId, new ReadFlight(calls, group, now, order));
                List<byte[]> questions =
                        calls.stream().map(call -> call.request.payload()).toList();
                group.broadcast(new Read(nextId++, group.view().number(), group.replier(), questions));
            }
        }
    }

    void onAnswers(int replica, Answers answers) {
        ReadFlight flight = flights.get(answers.id());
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
        backlog.removeIf(call -> call.expire(now, false, group));
        for (ReadFlight flight : flights.values()) {
            flight.onTick(now);
            if (now - flight.sentMillis >= group.distance().patienceMillis()) {
                flight.giveUp();
            }
        }
        retire();
    }

    /** Passes every unfinished query on to be ordered. */
    void orderAll() {
        flights.values().forEach(ReadFlight::giveUp);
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
