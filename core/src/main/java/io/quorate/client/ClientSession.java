package io.quorate.client;

import io.quorate.crypto.Signer;
import io.quorate.host.ReplicaClock;
import io.quorate.ledger.SessionSilenceClock;
import io.quorate.message.ClientMessage.AskAgain;
import io.quorate.message.ClientMessage.Submit;
import io.quorate.message.ReplyMessage;
import io.quorate.message.ReplyMessage.LateReply;
import io.quorate.message.ReplyMessage.Reply;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * An open session and its bundles in flight. It packs waiting calls into numbered bundles, sends them to all replicas,
 * and repeats them until they are answered.
 *
 * <p>Replicas run a session's bundles in order and each only once, so repeating one is safe. A bundle is repeated even
 * after its calls have passed their deadlines, because no later bundle of the session can run before it.
 */
final class ClientSession {
    /**
     * How many bundles may be in flight before only full ones are sent. Instances run one after another, so a second
     * small bundle would only need an instance of its own. The calls wait and share a larger bundle instead.
     */
    private static final int OPEN_FLIGHTS = 1;

    /** Full bundles gain nothing by waiting, so many of them may be in flight. */
    private static final int FULL_FLIGHTS = 32;

    private static final int FULL_BYTES = 256 * 1024;
    private static final int FULL_REQUESTS = 2048;
    private static final long FLIGHT_BYTES = 8L * ProtocolLimits.MIB;

    /** If the replicas keep more than this of its results, an idle client sends an empty bundle to acknowledge them. */
    private static final long RETAINED_BYTES = 64 * 1024;

    private static final long IDLE_MILLIS = 1000;

    final SessionId id;
    final long number;
    final ParkedCalls late;
    private final Signer key;
    private final KnownReplicas replicas;
    private final ReplicaClock clock;
    private final long timeoutMillis;
    private final UnsentCalls backlog;
    private final RequestWindow window = new RequestWindow();
    private final Deque<InFlightBundle> flights = new ArrayDeque<>();
    private final Set<Integer> saidExpired = new HashSet<>();
    private long nextNumber;
    private long flightBytes;
    private long retainedBytes;
    private int settledCalls;
    private long confirmedMillis;
    private long confirmedWallMillis;

    ClientSession(
            SessionId id,
            Signer key,
            KnownReplicas replicas,
            ReplicaClock clock,
            long timeoutMillis,
            UnsentCalls backlog) {
        this.id = id;
        this.key = key;
        this.replicas = replicas;
        this.clock = clock;
        this.timeoutMillis = timeoutMillis;
        this.backlog = backlog;
        number = id.number(replicas.clusterId());
        late = new ParkedCalls(id, replicas, clock, backlog);
        confirm();
    }

    private void confirm() {
        confirmedMillis = clock.monotonicMillis();
        confirmedWallMillis = clock.wallMillis();
    }

    /**
     * The time since a bundle was last answered. The wall clock is consulted because it also runs while the machine
     * sleeps.
     */
    private long idleMillis() {
        return Math.max(clock.monotonicMillis() - confirmedMillis, clock.wallMillis() - confirmedWallMillis);
    }

    /**
     * Whether the session may be about to expire. A request sent in it could then end with an unknown outcome, which a
     * new session avoids.
     */
    boolean isDoubtful() {
        return idleMillis() > timeoutMillis * 2 / 3;
    }

    /**
     * Whether the size limit has fallen below the oldest bundle in flight, so that neither it nor a later one will be
     * ordered.
     */
    private boolean isBlocked() {
        return !flights.isEmpty()
                && flights.getFirst().bundle.largestBytes()
                        > replicas.sizeLimit().bytes();
    }

    /**
     * Whether the session is blocked and all its calls have ended. It is kept until then, since the bundle may have
     * been decided.
     */
    boolean isStuck() {
        return isBlocked()
                && flights.stream().flatMap(flight -> flight.calls.stream()).allMatch(ClientCall::isDone);
    }

    boolean isIdle() {
        return flights.isEmpty();
    }

    /** How many calls have had their results since this was last asked. */
    int takeSettledCalls() {
        int count = settledCalls;
        settledCalls = 0;
        return count;
    }

    boolean carriesCalls() {
        return !late.isEmpty() || flights.stream().anyMatch(flight -> !flight.calls.isEmpty());
    }

    static boolean isFull(UnsentCalls backlog) {
        return backlog.fills(FULL_REQUESTS, FULL_BYTES);
    }

    void sendBacklog() {
        while (!backlog.isEmpty() && window.room() > 0 && flightBytes < FLIGHT_BYTES && !isBlocked()) {
            if (flights.size()
                    >= (isFull(backlog)
                            ? FULL_FLIGHTS
                            : OPEN_FLIGHTS + replicas.latency().furtherFlights())) {
                return;
            }
            late.queueReleases();
            sendSome(Math.min(window.room(), ProtocolLimits.BUNDLE_REQUESTS));
        }
    }

    private void sendSome(int mostCalls) {
        List<ClientCall> calls = backlog.take(mostCalls, 2 * FULL_BYTES, replicas.sizeLimit());
        if (!calls.isEmpty()) {
            send(calls, false);
        }
    }

    void keepAlive() {
        long pauseMillis = timeoutMillis / 3;
        if (retainedBytes > RETAINED_BYTES) {
            pauseMillis = Math.min(pauseMillis, IDLE_MILLIS);
        } else if (!late.isEmpty()) {
            // The replicas do not answer the parked commands of a session that has gone silent.
            pauseMillis = Math.min(pauseMillis, SessionSilenceClock.KEEP_ALIVE_MILLIS);
        }
        if (flights.isEmpty() && idleMillis() > pauseMillis) {
            send(List.of(), false);
        }
    }

    /** Asks to end the session, behind the bundles in flight. */
    void sendClose() {
        send(List.of(), true);
    }

    /**
     * Sends as much of the backlog as the replicas accept at once, and then the session's end. Every call that was sent
     * goes to {@code unfinished}. The bundles stay in flight, since the closing one can run only after the others.
     */
    void close(Consumer<ClientCall> unfinished) {
        late.abandon(unfinished);
        while (!backlog.isEmpty() && flights.size() < ProtocolLimits.UNACKNOWLEDGED_BUNDLES - 1) {
            sendSome(ProtocolLimits.BUNDLE_REQUESTS);
        }
        sendClose();
        flights.forEach(flight -> flight.calls.forEach(unfinished));
    }

    private void send(List<ClientCall> calls, boolean closes) {
        List<ClientRequest> requests = new ArrayList<>(calls.size());
        for (ClientCall call : calls) {
            requests.add(call.request);
        }
        long acknowledged =
                flights.isEmpty() ? nextNumber : flights.getFirst().bundle.number();
        Signer signer = replicas.signs() ? key : null;
        RequestBundle bundle =
                RequestBundle.of(replicas.clusterId(), signer, id, nextNumber++, acknowledged, closes, requests);
        flights.add(new InFlightBundle(
                bundle, calls, replicas, late, clock.monotonicMillis(), window.onSent(calls.size())));
        flightBytes += bundle.size();
        retainedBytes = 0;
        replicas.broadcast(new Submit(bundle, replicas.replier(), false));
    }

    /** Returns whether the reply settled anything. */
    boolean onReply(int replica, Reply reply) {
        for (InFlightBundle flight : flights) {
            if (flight.bundle.number() == reply.number() && !flight.isComplete()) {
                boolean settled =
                        flight.onReply(replicas.view().indexOf(replica), reply, replicas.quorum(), backlog::add);
                preferNearReplier(flight);
                retire();
                return settled;
            }
        }
        return false;
    }

    /**
     * Returns whether the tentative reply settled anything. It counts only if it is from the client's current view,
     * because only that view's members and weights show what the view will decide.
     */
    boolean onTentative(int replica, ReplyMessage.Tentative reply) {
        if (reply.accept().view() != replicas.view().number()) {
            return false;
        }
        for (InFlightBundle flight : flights) {
            if (flight.bundle.number() == reply.number() && !flight.isComplete()) {
                boolean settled = flight.onTentative(replicas.view().indexOf(replica), reply, backlog::add);
                preferNearReplier(flight);
                retire();
                return settled;
            }
        }
        return false;
    }

    private void preferNearReplier(InFlightBundle flight) {
        if (!flight.isComplete() && CallLatency.isLong(replicas.latency().leastMillis())) {
            replicas.preferReplier(flight.aheadOfReplier());
        }
    }

    void onLateReply(int replica, LateReply reply) {
        ClientCall unsettled = null;
        for (InFlightBundle flight : flights) {
            if (flight.bundle.number() == reply.slot().number()) {
                unsettled = flight.unsettledCommand(reply.slot().index());
            }
        }
        late.onReply(replica, reply, unsettled);
    }

    private void retire() {
        while (!flights.isEmpty() && flights.getFirst().isComplete()) {
            InFlightBundle flight = flights.removeFirst();
            flightBytes -= flight.bundle.size();
            settledCalls += flight.calls.size();
            retainedBytes += flight.resultBytes();

            long tookMillis = clock.monotonicMillis() - flight.sentMillis;
            replicas.latency().onSettled(tookMillis);
            window.onEnded(flight, tookMillis, replicas.latency().leastMillis());
            confirm();
        }
    }

    /**
     * Counts a replica's claim that the session has expired, and returns whether a truthful replica has now made it.
     */
    boolean onExpired(int replica) {
        saidExpired.add(replica);
        return replicas.quorum().vouchedBy(saidExpired.size());
    }

    void onTick() {
        late.onTick();
        long now = clock.monotonicMillis();
        for (InFlightBundle flight : flights) {
            flight.calls.forEach(call -> call.expire(now, true, replicas));
            ReplyTally tally = flight.isComplete() || flight.askedAgain ? null : flight.awaited();
            List<Integer> agreeing = tally == null ? List.of() : tally.agreeing();
            if (!agreeing.isEmpty() && flight.waitedForReplier) {
                flight.askedAgain = true;
                replicas.send(replicas.replaceReplier(agreeing), new AskAgain(id, flight.bundle.number()));
            }
            flight.waitedForReplier = !agreeing.isEmpty();
        }
    }

    /**
     * Handles a timeout without progress: fails the bundles whose results differ, asks for missing results, and repeats
     * the rest.
     */
    void onStalled() {
        for (InFlightBundle flight : flights) {
            if (!flight.isComplete() && flight.isDisputed()) {
                flight.disagree("The request ran, but the replicas' results differ; is the service deterministic?");
            } else if (!flight.isComplete() && flight.awaited() != null) {
                replicas.broadcast(new AskAgain(id, flight.bundle.number()));
            }
        }
        retire();
        replicas.ready().forEach(this::repeatTo);
    }

    void recount() {
        saidExpired.clear();
        late.recount();
        flights.forEach(flight -> flight.recount(replicas.view()));
    }

    void repeatTo(int replica) {
        for (InFlightBundle flight : flights) {
            if (!flight.isComplete()) {
                replicas.send(replica, new Submit(flight.bundle, replicas.replier(), true));
            }
        }
    }

    /** Passes every call that still has no result to {@code unfinished}. */
    void abandon(Consumer<ClientCall> unfinished) {
        flights.forEach(flight -> flight.finish(unfinished));
        late.abandon(unfinished);
    }
}
