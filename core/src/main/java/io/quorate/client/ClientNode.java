package io.quorate.client;

import io.quorate.DeniedException;
import io.quorate.RefusedException;
import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaClock;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.ViewProof;
import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A client's protocol logic, as a state machine for one thread. Its inputs are calls, messages, link changes and ticks.
 * Its outputs are messages to {@link ClientLinks} and the outcomes of the calls. After each burst of input, call
 * {@link #flush}.
 *
 * <p>Commands go to {@link OrderedCalls}, queries first to {@link UnorderedReads}, and direct calls to {@link DirectCallSender}.
 * Results are accepted only from voting members of the newest proven view.
 */
public final class ClientNode {
    public static final long TICK_MILLIS = 50;

    private final KnownReplicas replicas;
    private final OrderedCalls ordered;
    private final UnorderedReads reads;
    private final DirectCallSender direct;
    private boolean closed;

    public ClientNode(
            ClientKeys keys, ClientSettings settings, ReplicaClock clock, RandomGenerator random, ClientLinks links) {
        replicas = new KnownReplicas(keys, settings, clock, random, links);
        ordered = new OrderedCalls(keys, settings, clock, random, replicas);
        reads = new UnorderedReads(clock, replicas, ordered::submit);
        direct = new DirectCallSender(clock, replicas);
    }

    static RefusedException closed() {
        return new RefusedException("The client is closed");
    }

    /** The newest view that has been proven to this client. */
    public View view() {
        return replicas.view();
    }

    /** The number of the open session, or 0. */
    public long session() {
        return ordered.session();
    }
    /** The cluster id that signatures must cover, or null until enough replicas have named the same one. */
    public @Nullable Digest clusterId() {
        return replicas.knowsClusterId() ? replicas.clusterId() : null;
    }

    /**
     * Whether less than a quorum is ready, so that the members may have changed and the new ones should be looked for.
     */
    public boolean isLost() {
        return !replicas.quorum().reachedBy(replicas.ready()) && !replicas.isDenied();
    }

    /** Fails every call if too few replicas are ready, because the replicas refuse this client's connections. */
    public void deny(DeniedException denial) {
        if (!replicas.isReachable()) {
            reads.orderAll();
            ordered.failBacklog(denial);
            direct.failUnsent(denial);
            ordered.abandonSent("The replicas no longer accept this client");
        }
    }

    /** Follows proofs of later views. They are verified here, so they may come from any source. */
    public void onViews(List<ViewProof> proofs) {
        View before = view();
        if (!replicas.onViews(proofs)) {
            return;
        }
        reads.orderAll();
        before.members().stream()
                .filter(member -> !view().lists(member))
                .forEach(member -> direct.onLink(member.id(), false));
        // Replies that were counted under the old members or thresholds prove nothing under the new ones.
        if (!view().members().equals(before.members()) || !view().quorum().equals(before.quorum())) {
            ordered.recount();
            replicas.ready().forEach(ordered::onReady);
        }
    }

    /** Why the replicas turn this client away, if they do. */
    public @Nullable DeniedException denial() {
        return replicas.isDenied()
                ? new DeniedException("An administrator has revoked this identity, or replaced its certificate.")
                : null;
    }

    /** Returns a test of whether evidence of equivocation has valid signatures. Any thread may use the test. */
    public Predicate<Equivocation> judge() {
        return replicas.judge();
    }

    /** Queues a call. The caller must limit the number of unfinished calls. */
    public void submit(ClientCall call) {
        Integer replica = call.replica();
        if (closed) {
            call.end(closed());
        } else if (replica != null) {
            direct.submit(replica, call);
        } else if (call.isQuery()) {
            reads.submit(call);
        } else {
            ordered.submit(call);
        }
    }

    /** How many ordered calls have had their results since this was last asked. */
    public int takeSettledCalls() {
        return ordered.takeSettledCalls();
    }

    /** Whether ordered calls are waiting to be sent, but too few to fill a bundle. */
    public boolean isGathering() {
        return ordered.isGathering();
    }

    /**
     * Sends the queued calls as far as the limits allow. Calls that were queued since the last flush share messages.
     */
    public void flush() {
        flushUnordered();
        ordered.flush();
    }

    /** As {@link #flush}, but leaves the ordered calls for later. */
    public void flushUnordered() {
        DeniedException denial = denial();
        if (denial != null) {
            reads.orderAll();
            ordered.forgetSession();
            ordered.failBacklog(denial);
            direct.failAll(denial, "The identity was revoked");
        }
        direct.flush();
        reads.flush();
    }

    public void onMessage(int replica, Message message) {
        boolean anyonesWord = message instanceof ReplyMessage.Notice || message instanceof TransferMessage.Views;
        if ((anyonesWord ? view().listed(replica) : view().member(replica)) == null) {
            return;
        }
        if (message instanceof ReplyMessage.Reply reply) {
            ordered.onReply(replica, reply);
        } else if (message instanceof ReplyMessage.Tentative reply) {
            ordered.onTentative(replica, reply);
        } else if (message instanceof ReplyMessage.Answers answers) {
            reads.onAnswers(replica, answers);
        } else if (message instanceof ReplyMessage.LateReply reply) {
            ordered.onLateReply(replica, reply);
        } else if (message instanceof ReplyMessage.DirectReply reply) {
            direct.onReply(replica, reply);
        } else if (message instanceof ReplyMessage.Opened opened) {
            ordered.onOpened(replica, opened);
        } else if (message instanceof ReplyMessage.Expired expired) {
            ordered.onExpired(replica, expired);
        } else if (message instanceof ReplyMessage.Notice notice) {
            onNotice(replica, notice);
        } else if (message instanceof TransferMessage.Views views) {
            onViews(views.proofs());
        }
    }

    private void onNotice(int replica, ReplyMessage.Notice notice) {
        List<Integer> before = replicas.ready();
        if (replicas.onNotice(replica, notice)) {
            reads.orderAll();
            ordered.forgetSession();
        }
        replicas.ready().stream().filter(ready -> !before.contains(ready)).forEach(ordered::onReady);
    }

    /** A connection has come up or gone down. A connected replica counts as ready only once its notice has arrived. */
    public void onLink(int replica, boolean up) {
        direct.onLink(replica, up);
        if (up) {
            replicas.onLinkUp(replica);
        } else {
            replicas.onLinkDown(replica);
            reads.onLinkDown(replica);
        }
    }

    /** An attempt to connect has failed. */
    public void onUnreachable(int replica) {
        direct.onUnreachable(replica);
    }

    public void onTick() {
        direct.onTick();
        replicas.onTick();
        reads.onTick();
        ordered.onTick();
    }

    /**
     * Refuses the unsent ordinary commands, which closing would refuse anyway, so that clean-ups do not wait behind
     * them.
     */
    public void beginClosing() {
        ordered.beginClosing();
    }

    /** Fails the unfinished calls, and sends the bundle that ends the session. See {@link #isEndingSession}. */
    public void close() {
        closed = true;
        direct.failAll(closed(), "The client was closed");
        reads.orderAll();
        ordered.close();
    }

    /**
     * Whether the node is closed and still needs its links and its inputs. A replica drops what a closed connection has
     * left unread, so the end of the session is repeated like any bundle until enough replicas confirm it.
     */
    public boolean isEndingSession() {
        return ordered.isEndingSession();
    }
}
