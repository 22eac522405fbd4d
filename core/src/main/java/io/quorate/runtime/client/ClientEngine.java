package io.quorate.runtime.client;

import io.quorate.DeniedException;
import io.quorate.RefusedException;
import io.quorate.client.ClientKeys;
import io.quorate.client.ClientLinks;
import io.quorate.client.ClientNode;
import io.quorate.client.ClientSettings;
import io.quorate.clientthreads.ClientThreads;
import io.quorate.clientthreads.UninterruptibleWaits;
import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaClock;
import io.quorate.identity.CertificateExpiry;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Genesis;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.FetchViews;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.runtime.support.NativeSignatureLoader;
import io.quorate.runtime.support.SystemClock;
import io.quorate.transport.ClientTransport;
import io.quorate.transport.ConnectFailure;
import io.quorate.transport.socket.NetworkPlatform;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the deterministic {@link ClientNode} on a real event loop, with real connections and a real clock.
 *
 * <p>The node is only ever touched on that loop. Other threads reach it through the {@link CallInbox} or by queueing a
 * task. All the inputs that are ready at one moment form a burst, and the node sends its requests once at the end of
 * the burst, so concurrent calls share one bundle.
 *
 * <p>Every call must end. So if the client is closed, or the node throws, all unfinished calls fail and no more are
 * accepted.
 */
public final class ClientEngine {
    private static final Logger LOG = LoggerFactory.getLogger(ClientEngine.class);

    private static final long SEARCH_MILLIS = 1000;

    /**
     * How long closing waits for reachable replicas to confirm. It is longer than a change of leader, and than the
     * pause that a replica imposes on a client which sends too much.
     */
    private static final long CLOSING_MILLIS = 5000;

    private final ReplicaClock clock = new SystemClock();
    private final Genesis genesis;
    private final ClientTransport transport;
    private final ClientNode node;
    private final ClientViewTracker viewTracker;
    private final Reachability reachability;
    private final ClientThreads threads = new ClientThreads(false);
    private final FutureCompleter applicationFutures;
    private final FutureCompleter libraryFutures;
    private final FutureCompleter directFutures;
    private final CallInbox inbox;
    private final BundleLinger linger = new BundleLinger();
    private final AtomicLong pollIds = new AtomicLong();
    private final OpenReplicaPolls polls;
    private final CertificateExpiry expiry;

    /** Completes when closing has nothing more to wait for. */
    private final CompletableFuture<Void> sessionEnded = new CompletableFuture<>();

    private volatile long session;
    private volatile @Nullable Digest clusterId;
    private long searchMillis;
    private volatile Predicate<Equivocation> isProven = claim -> false;
    private volatile String closedBecause = "The client is closed.";
    private boolean inBurst;
    private boolean willLookAgain;

    /** Every call has ended, and no more are taken. */
    private boolean ended;

    /** The node has thrown, and is given no more input. */
    private boolean broken;

    /** Guarded by this engine. */
    private boolean closing;

    public ClientEngine(
            NetworkPlatform platform, PartyIdentity identity, ClientSettings settings, ClientViewTracker viewTracker) {
        this.viewTracker = viewTracker;
        genesis = identity.genesis();
        expiry = CertificateExpiry.of(identity);
        reachability = new Reachability(view(), expiry, viewTracker.lookup());
        applicationFutures = new FutureCompleter(reachability, threads::runForApplication);
        libraryFutures = new FutureCompleter(reachability, threads::runForLibrary);
        directFutures = new FutureCompleter(reachability, tasks -> tasks.forEach(Runnable::run));
        transport = new ClientTransport(platform, identity, settings.maxRequestBytes(), new TransportListener());
        polls = new OpenReplicaPolls(transport);
        ClientKeys keys =
                new ClientKeys(genesis, view(), identity.name(), identity.signer(), NativeSignatureLoader.scheme());
        node = new ClientNode(keys, settings, clock, new SecureRandom(), new TransportLinks());
        inbox = new CallInbox(this::endBurstSoon);
    }

    public void start() {
        searchMillis = now() + SEARCH_MILLIS / 4;
        transport.loop().execute(() -> transport.link(view().everyone()));
        transport.loop().every(ClientNode.TICK_MILLIS, () -> input(this::onTick));
        expiry.announce();
        transport.loop().every(CertificateExpiry.REPEAT_MILLIS, expiry::announce);
    }

    private void onTick() {
        node.onTick();
        if (node.isLost() && now() >= searchMillis) {
            beginSearch();
        }
    }

    private void beginSearch() {
        searchMillis = now() + SEARCH_MILLIS;
        transport.introduce(new FetchViews(view().number()));
        viewTracker.seek(proofs -> onLoop(() -> node.onViews(proofs)).join());
    }

    /**
     * Looks for a view later than {@code known}, and waits until one is found, the search has failed or the deadline
     * has passed.
     */
    void search(View known, long deadlineMillis) {
        onLoop(this::beginSearch).join();
        long introducedMillis = now() + (reachability.isAnyRefusing() ? SEARCH_MILLIS : 0);
        while (view().equals(known)
                && now() < deadlineMillis
                && (viewTracker.isSeeking() || now() < introducedMillis)) {
            viewTracker.awaitViewAfter(known, 10);
        }
    }

    public ClientViewTracker viewTracker() {
        return viewTracker;
    }

    /** Sends a message to every member, and does not wait for an answer. */
    public void sendToMembers(Message message) {
        var unused = onLoop(() -> view().ids().forEach(replica -> transport.send(replica, message)));
    }

    /**
     * Queues an input for the node. The future gives true once it has run, or false at once if the client is closing.
     */
    private synchronized CompletableFuture<Boolean> onLoop(Runnable input) {
        CompletableFuture<Boolean> taken = new CompletableFuture<>();
        if (closing) {
            taken.complete(false);
        } else {
            transport.loop().execute(() -> {
                input(input);
                taken.complete(true);
            });
        }
        return taken;
    }

    /**
     * The id that signatures must cover. It is the genesis's id, except that a cluster without storage takes a new one
     * each time it starts afresh.
     */
    public Digest clusterId() {
        return Objects.requireNonNullElse(clusterId, genesis.id());
    }

    public boolean isDurable() {
        return clusterId().equals(genesis.id());
    }

    public long now() {
        return clock.monotonicMillis();
    }

    public Genesis genesis() {
        return genesis;
    }

    /** The newest verified view. */
    public View view() {
        return viewTracker.view();
    }

    /**
     * Keeps the accusations whose signatures are valid, judged by the views that were known when the last poll ended.
     */
    List<Equivocation> proven(List<Equivocation> claims) {
        return claims.stream().filter(isProven).toList();
    }

    long session() {
        return session;
    }

    public Reachability reachability() {
        return reachability;
    }

    ClientThreads threads() {
        return threads;
    }

    FutureCompleter completions(CallSubmitter.Purpose purpose) {
        return switch (purpose) {
            case APPLICATION -> applicationFutures;
            case LIBRARY_DIRECT -> directFutures;
            case LIBRARY, REPETITION, CLEAN_UP, RENEWAL -> libraryFutures;
        };
    }

    long nextPollId() {
        return pollIds.incrementAndGet();
    }

    /** Queues a call for the event loop. Returns false if the client is closed. */
    boolean offer(QueuedCall call) {
        return inbox.offer(call);
    }

    RefusedException closed() {
        return new RefusedException(closedBecause);
    }

    public <A extends Message> Map<Integer, A> ask(ReplicaPoll<A> poll, long deadlineMillis, long graceMillis) {
        return ask(view().ids(), poll, deadlineMillis, graceMillis);
    }

    /** Waits for these replicas' answers. One that cannot be reached at the next attempt is not waited for. */
    <A extends Message> Map<Integer, A> ask(
            List<Integer> replicas, ReplicaPoll<A> poll, long deadlineMillis, long graceMillis) {
        startAsking(replicas, poll, deadlineMillis, graceMillis);
        try {
            return poll.outcome.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RefusedException("The caller was interrupted while it waited.");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof DeniedException denial ? denial : closed();
        }
    }

    /** Starts a poll of these replicas, and returns without waiting for its outcome. */
    void startAsking(List<Integer> replicas, ReplicaPoll<?> poll, long deadlineMillis, long graceMillis) {
        poll.begin(replicas, deadlineMillis, graceMillis);
        synchronized (this) {
            if (closing) {
                throw closed();
            }
            transport.loop().execute(() -> open(replicas, poll));
        }
    }

    void close() {
        long endMillis = now() + CLOSING_MILLIS;
        var unused = onLoop(() -> {
            inbox.drain(node::submit);
            node.beginClosing();
        });
        CompletableFuture<Void> released = threads.releaseAll();
        // A lease outlives the session and would block others until it expired. So its release is waited for briefly
        // even if the replicas are unreachable just now.
        if (!UninterruptibleWaits.awaitBriefly(released)) {
            awaitWhileInReach(released, endMillis);
        }
        boolean first = stopTakingCalls();
        // A second caller waits too, since its process may exit as soon as it returns.
        awaitWhileInReach(sessionEnded, endMillis);
        if (first) {
            sessionEnded.complete(null);
            transport.close();
            threads.close();
            viewTracker.close();
        }
    }

    /** Begins to end the session. Returns false if another thread has already done so. */
    private synchronized boolean stopTakingCalls() {
        if (closing) {
            return false;
        }
        closing = true;
        transport.loop().execute(() -> input(this::end));
        return true;
    }

    private void awaitWhileInReach(CompletableFuture<Void> confirmed, long endMillis) {
        boolean done = false;
        while (!done && now() < endMillis && !reachability.isCutOff()) {
            done = UninterruptibleWaits.awaitFor(confirmed, TimeUnit.MILLISECONDS.toNanos(ClientNode.TICK_MILLIS));
        }
    }

    private void open(List<Integer> replicas, ReplicaPoll<?> poll) {
        if (ended) {
            poll.outcome.completeExceptionally(closed());
            return;
        }
        polls.add(replicas, poll, now());
    }

    /** Gives the node an input, and schedules the end of the burst behind all the other inputs that are ready. */
    private void input(Runnable input) {
        step(input);
        if (!inBurst) {
            inBurst = true;
            endBurstSoon();
        }
    }

    private void endBurstSoon() {
        transport.loop().execute(() -> step(this::endBurst));
    }

    private void endBurst() {
        inBurst = false;
        long holdNanos = linger.onBurst(inbox.drain(node::submit), node.takeSettledCalls(), System.nanoTime());
        if (holdNanos > 0 && node.isGathering()) {
            node.flushUnordered();
            lookAgainAfter(holdNanos);
        } else {
            node.flush();
        }
        DeniedException refusal = reachability.lastingRefusal();
        if (refusal != null) {
            node.deny(refusal);
        }
        session = node.session();
        if (ended && !node.isEndingSession()) {
            sessionEnded.complete(null);
        }
        completeFutures();
        clusterId = node.clusterId();
        if (!polls.isEmpty()) {
            isProven = node.judge();
            DeniedException denial = refusal == null ? node.denial() : refusal;
            if (denial != null) {
                polls.failAll(denial);
            }
            polls.settle(now(), view());
        }
    }

    private void lookAgainAfter(long nanos) {
        if (!willLookAgain) {
            willLookAgain = true;
            transport.loop().after(nanos, () -> input(() -> willLookAgain = false));
        }
    }

    /**
     * Runs code that touches the node. If it throws, the client stops and fails all its calls, because the node's state
     * is then unknown and calls left with it might never end.
     */
    private void step(Runnable step) {
        if (broken) {
            return;
        }
        try {
            step.run();
        } catch (RuntimeException | Error e) {
            LOG.error("The client stops", e);
            closedBecause = "The client has stopped: " + e;
            broken = true;
            sessionEnded.complete(null);
            end();
        }
    }

    private void end() {
        if (ended) {
            return;
        }
        ended = true;
        session = 0;
        RefusedException reason = closed();
        try {
            node.close();
        } finally {
            inbox.close(call -> call.refuse(reason));
            polls.failAll(reason);
            completeFutures();
        }
    }

    private void completeFutures() {
        directFutures.flush();
        libraryFutures.flush();
        applicationFutures.flush();
    }

    private final class TransportLinks implements ClientLinks {
        @Override
        public void send(int replica, Message message) {
            transport.send(replica, message);
        }

        @Override
        public void follow(View next) {
            view().everyone().stream().filter(old -> !next.lists(old)).forEach(gone -> polls.onUnreachable(gone.id()));
            reachability.onView(next);
            transport.link(next.everyone());
            // A cluster without storage begins again at its first view when it restarts, so its views are not written
            // to disk.
            clusterId = node.clusterId();
            viewTracker.advance(next, isDurable());
        }
    }

    private final class TransportListener implements ClientTransport.Listener {
        @Override
        public void onIntroduction(Message message, Consumer<Message> reply) {
            if (message instanceof TransferMessage.Views page) {
                input(() -> node.onViews(page.proofs()));
            }
        }

        @Override
        public void onMessage(int replica, Message message) {
            polls.onMessage(replica, message, clock);
            input(() -> {
                node.onMessage(replica, message);
                session = node.session();
            });
        }

        @Override
        public void onLink(int replica, boolean up) {
            reachability.onLink(replica, up);
            if (up) {
                polls.onLinkUp(replica);
            }
            input(() -> node.onLink(replica, up));
        }

        @Override
        public void onConnectFailure(int replica, ConnectFailure connectFailure) {
            reachability.onConnectFailure(replica, connectFailure);
            input(() -> node.onUnreachable(replica));
            polls.onUnreachable(replica);
        }
    }
}
