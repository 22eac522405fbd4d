package io.quorate.client;

import io.quorate.QuorateException;
import io.quorate.SessionExpiredException;
import io.quorate.host.ReplicaClock;
import io.quorate.message.ClientMessage.Submit;
import io.quorate.message.ReplyMessage;
import io.quorate.message.ReplyMessage.Expired;
import io.quorate.message.ReplyMessage.LateReply;
import io.quorate.message.ReplyMessage.Opened;
import io.quorate.message.ReplyMessage.Reply;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Queues the calls that must be ordered, and manages the session in which they are sent. It opens one on demand,
 * replaces one that has expired or is about to, and repeats messages with a growing timeout when nothing is answered.
 *
 * <p>Replicas recognise a repeated request only within its session. A command whose outcome is unknown is therefore
 * never sent in another session, where it could run a second time. It fails instead. A query changes nothing, and is
 * sent again.
 */
final class OrderedCalls {

    private final ClientKeys keys;
    private final ClientSettings settings;
    private final ReplicaClock clock;
    private final RandomGenerator random;
    private final KnownReplicas replicas;
    private final UnsentCalls backlog = new UnsentCalls();
    private @Nullable SessionOpening opening;
    private @Nullable ClientSession session;
    private boolean closing;
    private boolean closed;
    private long progressMillis;
    private long stallMillis;

    OrderedCalls(
            ClientKeys keys,
            ClientSettings settings,
            ReplicaClock clock,
            RandomGenerator random,
            KnownReplicas replicas) {
        this.keys = keys;
        this.settings = settings;
        this.clock = clock;
        this.random = random;
        this.replicas = replicas;
        stallMillis = replicas.latency().patienceMillis();
    }

    long session() {
        return closed || session == null ? 0 : session.number;
    }

    int takeSettledCalls() {
        return session == null ? 0 : session.takeSettledCalls();
    }

    /** Whether calls are waiting to be sent, but too few to fill a bundle. */
    boolean isGathering() {
        return !backlog.isEmpty() && !ClientSession.isFull(backlog);
    }

    void submit(ClientCall call) {
        if (closing && call.rank() == ClientCall.Rank.ORDINARY) {
            call.end(ClientNode.closed());
        } else {
            backlog.add(call);
        }
    }

    void flush() {
        if (closed || backlog.isEmpty() || !replicas.isReachable()) {
            return;
        }
        if (session != null && session.isDoubtful()) {
            if (session.carriesCalls()) {
                return; // The calls in flight must end first, or those of a new session could overtake them.
            }
            session.sendClose();
            forgetSession();
            if (backlog.isEmpty()) {
                return;
            }
        }
        if (session != null) {
            if (session.isIdle()) {
                onProgress();
            }
            session.sendBacklog();
        } else if (opening == null
                || opening.bundle.maxReplyBytes() > replicas.sizeLimit().settingBytes()) {
            // An earlier OPEN may have used a faulty replica's limit, which is too high for any correct replica to
            // accept.
            opening = new SessionOpening(keys, settings, replicas, random);
            onProgress();
            replicas.broadcast(new Submit(opening.bundle, replicas.replier(), false));
        }
    }

    void onOpened(int replica, Opened opened) {
        if (opening != null && opening.isSettledBy(replica, opened, replicas.quorum())) {
            session = new ClientSession(
                    opened.session(), opening.key, replicas, clock, settings.sessionTimeoutMillis(), backlog);
            opening = null;
        }
    }

    void onReply(int replica, Reply reply) {
        if (session != null && session.id.equals(reply.session()) && session.onReply(replica, reply)) {
            onProgress();
        }
    }

    void onTentative(int replica, ReplyMessage.Tentative reply) {
        if (session != null && session.id.equals(reply.session()) && session.onTentative(replica, reply)) {
            onProgress();
        }
    }

    void onLateReply(int replica, LateReply reply) {
        if (session != null && session.id.equals(reply.session())) {
            session.onLateReply(replica, reply);
        }
    }

    void onExpired(int replica, Expired expired) {
        if (session != null && session.id.equals(expired.session()) && session.onExpired(replica)) {
            forgetSession();
        }
    }

    /**
     * Gives up the session. Its unanswered queries are queued again, and its unanswered commands fail with an unknown
     * outcome.
     */
    void forgetSession() {
        if (session != null) {
            session.abandon(call -> {
                if (call.isQuery()) {
                    backlog.add(call);
                } else {
                    call.end(new SessionExpiredException("The session expired; the request may have run."));
                }
            });
        }
        session = null;
        opening = null;
    }

    /** Forgets what the replicas have said of whatever is not settled yet. */
    void recount() {
        if (opening != null) {
            opening.recount();
        }
        if (session != null) {
            session.recount();
        }
    }

    /** Repeats everything that is unanswered to a replica that has just become ready. */
    void onReady(int replica) {
        if (opening != null) {
            replicas.send(replica, new Submit(opening.bundle, replicas.replier(), true));
        } else if (session != null) {
            session.repeatTo(replica);
            session.late.ask(replica);
        }
    }

    void onTick() {
        long now = clock.monotonicMillis();
        backlog.removeIf(call -> call.expire(now, false, replicas));
        if (opening == null && (session == null || session.isIdle())) {
            onProgress();
        }
        if (session != null && session.isStuck()) {
            forgetSession();
        }
        if (session != null) {
            session.onTick();
            if (!closed) {
                session.keepAlive();
            }
        }
        if (now - progressMillis >= stallMillis) {
            progressMillis = now;
            stallMillis = Math.min(2 * stallMillis, CallLatency.LONGEST_PATIENCE_MILLIS);
            if (session == null) {
                replicas.ready().forEach(this::onReady);
            } else {
                session.onStalled();
            }
        }
    }

    private void onProgress() {
        progressMillis = clock.monotonicMillis();
        stallMillis = replicas.latency().patienceMillis();
    }

    void failBacklog(QuorateException failure) {
        backlog.removeIf(call -> {
            call.end(failure);
            return true;
        });
    }

    /** From now on only renewals and clean-ups are sent. */
    void beginClosing() {
        closing = true;
        backlog.removeIf(call -> {
            if (call.rank() == ClientCall.Rank.ORDINARY) {
                call.end(ClientNode.closed());
            }
            return call.isDone();
        });
    }

    /** Fails the calls that have been sent, and gives up their session. */
    void abandonSent(String cause) {
        if (session != null && session.carriesCalls()) {
            session.abandon(call -> call.abandon(cause, true));
            session = null;
        }
    }

    /** Fails every call, and sends the queued clean-ups and the session's end. */
    void close() {
        beginClosing();
        closed = true;
        opening = null;
        if (session != null) {
            session.close(call -> call.abandon("The client was closed", true));
        }
        failBacklog(ClientNode.closed());
    }

    /** Whether it is closed, and the replicas have yet to confirm the end of its session. */
    boolean isEndingSession() {
        return closed && session != null && !session.isIdle();
    }
}
