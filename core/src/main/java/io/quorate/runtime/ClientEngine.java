package io.quorate.runtime;

import io.quorate.DeniedException;
import io.quorate.RefusedException;
import io.quorate.chain.Equivocation;
import io.quorate.client.ClientKeys;
import io.quorate.client.ClientNode;
import io.quorate.client.ClientSettings;
import io.quorate.client.Links;
import io.quorate.crypto.Digest;
import io.quorate.host.Clock;
import io.quorate.identity.Expiry;
import io.quorate.identity.Identity;
import io.quorate.membership.Genesis;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.FetchViews;
import io.quorate.transport.ClientTransport;
import io.quorate.transport.Platform;
import io.quorate.transport.Setback;
import io.quorate.upkeep.ClientThreads;
import io.quorate.upkeep.Waiting;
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
 * <p>The node is only ever touched on that loop. Other threads reach it through the {@link Inbox} or by queueing a
 * task. All the inputs that are ready at one moment form a burst, and the node sends its requests once at the end of
 * the burst, so concurrent calls share one bundle.
 *
 * <p>Every call must end. So if the client is closed, or the node throws, all unfinished calls fail and no more are
 * accepted.
 */
final class ClientEngine {
    private static final Logger LOG = LoggerFactory.getLogger(ClientEngine.class);

    private static final long SEARCH_MILLIS = 1000;

    /**
     * How long closing waits for reachable replicas to confirm. It is longer than a change of leader, and than the
     * pause that a replica imposes on a client which sends too much.
     */
    private static final long CLOSING_MILLIS = 5000;

    private final Clock clock = new SystemClock();
    private final Genesis genesis;
    private final ClientTransport transport;
    private final ClientNode node;
    private final Finder finder;
    private final Reach reach;
    private final ClientThreads threads = new ClientThreads(false);
    private final Completions applicationFutures;
    private final Completions libraryFutures;
    private final Completions directFutures;
    private final Inbox inbox;
    private final Gathering gathering = new Gathering();
    private final AtomicLong inquiryIds = new AtomicLong();
    private final Inquiries inquiries;
    private final Expiry expiry;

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

    ClientEngine(Platform platform, Identity identity, ClientSettings settings, Finder finder) {
        this.finder = finder;
        genesis = identity.genesis();
        expiry = Expiry.of(identity);
        reach = new Reach(view(), expiry, finder.lookup());
        applicationFutures = new Completions(reach, threads::runForApplication);
        libraryFutures = new Completions(reach, threads::runForLibrary);
        directFutures = new Completions(reach, tasks -> tasks.forEach(Runnable::run));
        transport = new ClientTransport(platform, identity, settings.maxRequestBytes(), new Arrivals());
        inquiries = new Inquiries(transport);
        ClientKeys keys = new ClientKeys(genesis, view(), identity.name(), identity.signer(), Acceleration.scheme());
        node = new ClientNode(keys, settings, clock, new SecureRandom(), new Departures());
        inbox = new Inbox(this::endBurstSoon);
    }

    void start() {
        searchMillis = now() + SEARCH_MILLIS / 4;
        transport.loop().execute(() -> transport.link(view().everyone()));
        transport.loop().every(ClientNode.TICK_MILLIS, () -> input(this::onTick));
        expiry.announce();
        transport.loop().every(Expiry.REPEAT_MILLIS, expiry::announce);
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
        finder.seek(proofs -> onLoop(() -> node.onViews(proofs)).join());
    }

    /**
     * Looks for a view later than {@code known}, and waits until one is found, the search has failed or the deadline
     * has passed.
     */
    void search(View known, long deadlineMillis) {
        onLoop(this::beginSearch).join();
        long introducedMillis = now() + (reach.isAnyRefusing() ? SEARCH_MILLIS : 0);
        while (view().equals(known) && now() < deadlineMillis && (finder.isSeeking() || now() < introducedMillis)) {
            finder.awaitViewAfter(known, 10);
        }
    }

    Finder finder() {
        return finder;
    }

    /** Sends a message to every member, and does not wait for an answer. */
    void tell(Message message) {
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
    Digest clusterId() {
        return Objects.requireNonNullElse(clusterId, genesis.id());
    }

    boolean isDurable() {
        return clusterId().equals(genesis.id());
    }

    long now() {
        return clock.monotonicMillis();
    }

    Genesis genesis() {
        return genesis;
    }

    /** The newest verified view. */
    View view() {
        return finder.view();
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

    Reach reach() {
        return reach;
    }

    ClientThreads threads() {
        return threads;
    }

    Completions completions(Admission.Purpose purpose) {
        return switch (purpose) {
            case APPLICATION -> applicationFutures;
            case LIBRARY_DIRECT -> directFutures;
            case LIBRARY, REPETITION, CLEAN_UP, RENEWAL -> libraryFutures;
        };
    }

    long nextInquiryId() {
        return inquiryIds.incrementAndGet();
    }

    /** Queues a call for the event loop. Returns false if the client is closed. */
    boolean offer(QueuedCall call) {
        return inbox.offer(call);
    }

    RefusedException closed() {
        return new RefusedException(closedBecause);
    }

    <A extends Message> Map<Integer, A> ask(Inquiry<A> inquiry, long deadlineMillis, long graceMillis) {
        return ask(view().ids(), inquiry, deadlineMillis, graceMillis);
    }

    /** Waits for these replicas' answers. One that cannot be reached at the next attempt is not waited for. */
    <A extends Message> Map<Integer, A> ask(
            List<Integer> replicas, Inquiry<A> inquiry, long deadlineMillis, long graceMillis) {
        put(replicas, inquiry, deadlineMillis, graceMillis);
        try {
            return inquiry.outcome.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RefusedException("The caller was interrupted while it waited.");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof DeniedException denial ? denial : closed();
        }
    }

    /** Starts a poll of these replicas, and returns without waiting for its outcome. */
    void put(List<Integer> replicas, Inquiry<?> inquiry, long deadlineMillis, long graceMillis) {
        inquiry.begin(replicas, deadlineMillis, graceMillis);
        synchronized (this) {
            if (closing) {
                throw closed();
            }
            transport.loop().execute(() -> open(replicas, inquiry));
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
        if (!Waiting.awaitBriefly(released)) {
            awaitWhileInReach(released, endMillis);
        }
        boolean first = stopTakingCalls();
        // A second caller waits too, since its process may exit as soon as it returns.
        awaitWhileInReach(sessionEnded, endMillis);
        if (first) {
            sessionEnded.complete(null);
            transport.close();
            threads.close();
            finder.close();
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
        while (!done && now() < endMillis && !reach.isCutOff()) {
            done = Waiting.awaitFor(confirmed, TimeUnit.MILLISECONDS.toNanos(ClientNode.TICK_MILLIS));
        }
    }

    private void open(List<Integer> replicas, Inquiry<?> inquiry) {
        if (ended) {
            inquiry.outcome.completeExceptionally(closed());
            return;
        }
        inquiries.add(replicas, inquiry, now());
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
        long holdNanos = gathering.onBurst(inbox.drain(node::submit), node.takeSettledCalls(), System.nanoTime());
        if (holdNanos > 0 && node.isGathering()) {
            node.flushUnordered();
            lookAgainAfter(holdNanos);
        } else {
            node.flush();
        }
        DeniedException refusal = reach.lastingRefusal();
        if (refusal != null) {
            node.deny(refusal);
        }
        session = node.session();
        if (ended && !node.isEndingSession()) {
            sessionEnded.complete(null);
        }
        completeFutures();
        clusterId = node.clusterId();
        if (!inquiries.isEmpty()) {
            isProven = node.judge();
            DeniedException denial = refusal == null ? node.denial() : refusal;
            if (denial != null) {
                inquiries.failAll(denial);
            }
            inquiries.settle(now(), view());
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
            inquiries.failAll(reason);
            completeFutures();
        }
    }

    private void completeFutures() {
        directFutures.flush();
        libraryFutures.flush();
        applicationFutures.flush();
    }

    private final class Departures implements Links {
        @Override
        public void send(int replica, Message message) {
            transport.send(replica, message);
        }

        @Override
        public void follow(View next) {
            view().everyone().stream()
                    .filter(old -> !next.lists(old))
                    .forEach(gone -> inquiries.onUnreachable(gone.id()));
            reach.onView(next);
            transport.link(next.everyone());
            // A cluster without storage begins again at its first view when it restarts, so its views are not written
            // to disk.
            clusterId = node.clusterId();
            finder.advance(next, isDurable());
        }
    }

    private final class Arrivals implements ClientTransport.Listener {
        @Override
        public void onIntroduction(Message message, Consumer<Message> reply) {
            if (message instanceof TransferMessage.Views page) {
                input(() -> node.onViews(page.proofs()));
            }
        }

        @Override
        public void onMessage(int replica, Message message) {
            inquiries.onMessage(replica, message, clock);
            input(() -> {
                node.onMessage(replica, message);
                session = node.session();
            });
        }

        @Override
        public void onLink(int replica, boolean up) {
            reach.onLink(replica, up);
            if (up) {
                inquiries.onLinkUp(replica);
            }
            input(() -> node.onLink(replica, up));
        }

        @Override
        public void onSetback(int replica, Setback setback) {
            reach.onSetback(replica, setback);
            input(() -> node.onUnreachable(replica));
            inquiries.onUnreachable(replica);
        }
    }
}
