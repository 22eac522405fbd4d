package io.quorate.client;

import io.quorate.DeniedException;
import io.quorate.RefusedException;
import io.quorate.chain.Equivocation;
import io.quorate.chain.ViewProof;
import io.quorate.crypto.Digest;
import io.quorate.host.Clock;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The face of a client's logic. After each burst of input, call {@link #flush}. */
public final class ClientNode {
    public static final long TICK_MILLIS = 50;

    private final Group group;
    private final OrderedCalls ordered;
    private final Reads reads;
    private final DirectLines direct;
    private boolean closed;

    public ClientNode(ClientKeys keys, ClientSettings settings, Clock clock, RandomGenerator random, Links links) {
        group = new Group(keys, settings, clock, random, links);
        ordered = new OrderedCalls(keys, settings, clock, random, group);
        reads = new Reads(clock, group, ordered::submit);
        direct = new DirectLines(clock, group);
    }

    static RefusedException closed() {
        return new RefusedException("The client is closed");
    }

    /** The newest view that has been proven to this client. */
    public View view() {
        return group.view();
    }

    /** The number of the open session, or 0. */
    public long session() {
        return ordered.session();
    }
    /** What signatures cover, once enough replicas have named it. */
    public @Nullable Digest clusterId() {
        return group.knowsClusterId() ? group.clusterId() : null;
    }

    /** Whether so few members answer that the group may have moved on, and is worth looking for. */
    public boolean isLost() {
        return !group.quorum().reachedBy(group.ready()) && !group.isDenied();
    }

    /** Fails every call, since no replica will accept a connection for it or its result. */
    public void deny(DeniedException denial) {
        if (!group.isReachable()) {
            reads.orderAll();
            ordered.failBacklog(denial);
            direct.failUnsent(denial);
            ordered.abandonSent("The replicas no longer accept this client");
        }
    }

    /** Takes proofs of views from anywhere. */
    public void onViews(List<ViewProof> proofs) {
        View before = view();
        if (!group.onViews(proofs)) {
            return;
        }
        reads.orderAll();
        before.members().stream()
                .filter(member -> !view().lists(member))
                .forEach(member -> direct.onLink(member.id(), false));
        // Words counted under one membership say nothing under another.
        if (!view().members().equals(before.members()) || !view().quorum().equals(before.quorum())) {
            ordered.recount();
            group.ready().forEach(ordered::onReady);
        }
    }

    /** Why the replicas turn this client away, if they do. */
    public @Nullable DeniedException denial() {
        return group.isDenied()
                ? new DeniedException("An administrator has revoked this identity, or replaced its certificate.")
                : null;
    }

    /** Tells whether a claim's signatures hold, on any thread. */
    public Predicate<Equivocation> judge() {
        return group.judge();
    }

    /** Queues a call. It is for the caller to bound how many are unfinished. */
    public void submit(Call call) {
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

    /** Whether ordered calls wait, and too few to fill a bundle. */
    public boolean isGathering() {
        return ordered.isGathering();
    }

    /** Sends what may be sent: whatever is queued now goes together. */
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
        List<Integer> before = group.ready();
        if (group.onNotice(replica, notice)) {
            reads.orderAll();
            ordered.forgetSession();
        }
        group.ready().stream().filter(ready -> !before.contains(ready)).forEach(ordered::onReady);
    }

    /** A replica counts as ready only from its notice on. */
    public void onLink(int replica, boolean up) {
        direct.onLink(replica, up);
        if (up) {
            group.onLinkUp(replica);
        } else {
            group.onLinkDown(replica);
            reads.onLinkDown(replica);
        }
    }

    /** An attempt to connect has failed. */
    public void onUnreachable(int replica) {
        direct.onUnreachable(replica);
    }

    public void onTick() {
        direct.onTick();
        group.onTick();
        reads.onTick();
        ordered.onTick();
    }

    /** Refuses the commands that closing would refuse anyway, so that its clean-ups do not wait behind them. */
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
