package io.quorate.ordering.pending;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Batch;
import io.quorate.chain.Bundle;
import io.quorate.chain.Change;
import io.quorate.chain.Limits;
import io.quorate.chain.Notary;
import io.quorate.chain.Open;
import io.quorate.chain.Rejoin;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.crypto.Digest;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.host.Probe;
import io.quorate.ledger.BatchRules;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import io.quorate.membership.Quorum;
import io.quorate.message.PeerMessage.Forward;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Admits bundles, serves their sessions in turn, and watches that the leader does the same.
 *
 * <p>Only the longest-waiting bundle is timed, from when it came to the front. So a long queue that moves is no fault
 * of the leader's, while a bundle that it ignores reaches the front and stays there.
 */
public final class Pending {
    /** A leader verifies each bundle that it proposes, so this bounds how long one proposal keeps it busy. */
    private static final int PROPOSED_BUNDLES = 256;

    private static final long FORWARDED_BYTES = 8L * Limits.MIB;

    private final Host host;
    private final Authenticator authenticator;
    private final LongSupplier clock;
    private final Pool pool;
    private Ledger ledger;
    private @Nullable Waiting front;
    private long frontMillis;
    private @Nullable Digest handedOver;

    /** Makes an empty pool, whose timers run on the given clock. */
    public Pending(Host host, Notary notary, Ledger ledger, LongSupplier clock) {
        this.host = host;
        this.authenticator = new Authenticator(host, notary);
        this.ledger = ledger;
        this.clock = clock;
        this.pool = new Pool(clock);
    }

    public boolean isEmpty() {
        return pool.ready().isEmpty();
    }

    public @Nullable Bundle find(Digest digest) {
        Waiting waiting = pool.find(digest);
        return waiting == null ? null : waiting.bundle;
    }

    /** The longest-waiting bundle that could be ordered now. */
    public @Nullable Digest front() {
        return isEmpty() ? null : first().bundle.digest();
    }

    private Waiting first() {
        return pool.ready().iterator().next();
    }

    /**
     * Takes a bundle from its own client's connection. Requests are verified only if they are passed on.
     *
     * @return false if it is past a limit, or there is no room for it
     */
    public boolean onSubmitted(Bundle bundle) {
        if (!(bundle instanceof Requests) || authenticator.isAlwaysVerified(bundle, ledger)) {
            admitSigned(Probe.CLIENTS, bundle);
        } else if (isOrderable(Probe.CLIENTS, bundle) && pool.rival(bundle) == null) {
            return admit(bundle, !needsSignature(bundle));
        }
        return authenticator.isWithinLimits(bundle);
    }

    /** For any thread. Spares a later check of this bundle its work, and changes nothing else. False if it is forged. */
    public boolean checkAhead(Requests requests) {
        return authenticator.checkAhead(requests);
    }

    private boolean needsSignature(Bundle bundle) {
        return host.settings().signed() || authenticator.isAlwaysVerified(bundle, ledger);
    }

    public void onForwarded(int peer, Bundle bundle) {
        if (needsSignature(bundle)) {
            admitSigned(peer, bundle);
        } else if (isOrderable(peer, bundle) && ledger.view().member(peer) != null) {
            // Unsigned bytes are the client's only if a correct replica says so.
            Line line = pool.line(((Requests) bundle).session());
            line.forwarded.put(peer, bundle.digest());
            if (pool.rival(bundle) == null && ledger.view().quorum().vouchedBy(line.forwarders(bundle.digest()))) {
                admit(bundle, true);
            }
        }
    }

    private void admitSigned(int sender, Bundle bundle) {
        if (!isOrderable(sender, bundle) || pool.find(bundle.digest()) != null) {
            return;
        }
        Waiting rival = pool.rival(bundle);
        if (rival != null && rival.verified) {
            return;
        }
        if (!authenticator.isSigned(bundle, ledger)) {
            host.reject(sender);
            return;
        }
        if (rival != null) {
            pool.remove(rival);
        }
        admit(bundle, true);
    }

    private boolean isOrderable(int sender, Bundle bundle) {
        if (!authenticator.isWithinLimits(bundle)) {
            host.reject(sender);
            return false;
        }
        if (bundle instanceof Requests requests) {
            Session session = ledger.session(requests.session());
            return session != null && requests.number() >= session.next();
        }
        return BatchRules.allow(ledger, bundle);
    }

    private boolean admit(Bundle bundle, boolean verified) {
        boolean next = !(bundle instanceof Requests requests)
                || requests.number()
                        == requireNonNull(ledger.session(requests.session())).next();
        if (!pool.makeRoom(bundle, next)) {
            host.count(Event.SHED);
            return false;
        }
        pool.add(new Waiting(bundle, verified, host.now()), next);
        return true;
    }

    /** Whether a follower may vote for a proposed bundle. Bytes that it got from the client itself need no check. */
    public boolean isAuthentic(Bundle bundle) {
        return authenticator.isWithinLimits(bundle)
                && (pool.find(bundle.digest()) != null
                        || !needsSignature(bundle)
                        || authenticator.isSigned(bundle, ledger));
    }

    /** Fills a batch with one bundle of each session, then another of each, and so on. */
    public void fill(BatchRules batch) {
        Deque<Waiting> turns = new ArrayDeque<>();
        Iterator<Waiting> ready = pool.ready().iterator();
        while (ready.hasNext() && turns.size() < PROPOSED_BUNDLES) {
            turns.add(ready.next());
        }
        while (!turns.isEmpty() && batch.count() < PROPOSED_BUNDLES && batch.hasRoomFor(turns.getFirst().bundle)) {
            Waiting waiting = turns.removeFirst();
            Waiting after = verify(waiting) && batch.add(waiting.bundle) ? pool.after(waiting) : null;
            if (after != null) {
                turns.add(after);
            }
        }
    }

    private boolean verify(Waiting waiting) {
        waiting.verified = waiting.verified || authenticator.isSigned(waiting.bundle, ledger);
        if (!waiting.verified) {
            host.reject(Probe.CLIENTS);
            pool.remove(waiting);
        }
        return waiting.verified;
    }

    /** Drops what the ledger's last batch settled. */
    public void onDecided(Batch batch) {
        for (Bundle bundle : batch.bundles()) {
            if (bundle instanceof Requests requests) {
                Waiting waiting = pool.find(bundle.digest());
                if (waiting != null) {
                    host.probe().onOrdered(host.now() - waiting.arrivedMillis);
                }
                Session session = ledger.session(requests.session());
                if (session != null) {
                    pool.advance(session);
                }
            } else if (bundle instanceof Open) {
                Waiting same = pool.rival(bundle);
                if (same != null) {
                    pool.remove(same);
                }
            } else {
                dropSettledSingles();
            }
        }
    }

    public long bytes() {
        return pool.bytes();
    }

    public void onEnded(SessionId session) {
        pool.end(session);
        authenticator.forget(session);
    }

    /** Drops the OPENs that a change of identities has made void. */
    public void onIdentitiesChanged() {
        dropSettledSingles();
    }

    /** The word of those who have left no longer counts toward f+1. */
    public void onView() {
        pool.sessions()
                .forEach(id ->
                        pool.line(id).forwarded.keySet().retainAll(ledger.view().ids()));
    }

    /** Moves to a ledger that a state transfer brought. */
    public void onSkipped(Ledger later) {
        ledger = later;
        authenticator.forgetAll();
        for (SessionId id : pool.sessions()) {
            Session session = ledger.session(id);
            if (session == null) {
                pool.end(id);
            } else {
                pool.advance(session);
            }
        }
        dropSettledSingles();
    }

    private void dropSettledSingles() {
        pool.singles().stream()
                .filter(waiting -> !BatchRules.allow(ledger, waiting.bundle))
                .forEach(pool::remove);
    }

    /** A new leader gets its full time. */
    public void onNewRegency() {
        front = null;
        pool.ready().forEach(waiting -> waiting.forwardedMillis = -1);
        handedOver = null;
    }

    /** Passes the front bundle on, once, and returns whether a correct leader must now know of it. */
    public boolean handOverFront(int leader) {
        Waiting first = first();
        // A leader that is one decision behind does not know the newest sessions yet.
        if ((first.bundle instanceof Requests requests && requests.session().instance() == ledger.instance())
                || !verify(first)) {
            return false;
        }
        if (!first.bundle.digest().equals(handedOver)) {
            handedOver = first.bundle.digest();
            if (needsSignature(first.bundle)) {
                host.network().send(leader, new Forward(first.bundle));
            } else {
                broadcast(first.bundle);
            }
        }
        return isProvable(first.bundle);
    }

    /** Whether a correct leader may have had no room in this batch for the front bundle. */
    public boolean isCrowdedOutOf(Batch batch) {
        return !isEmpty()
                && (batch.bundles().size() >= PROPOSED_BUNDLES
                        || batch.size() + first().bundle.size() > Limits.BATCH_BYTES / 2
                        || first().bundle instanceof Rejoin
                        || first().bundle instanceof Change);
    }

    /**
     * Forwards bundles to all when the front one has waited a timeout.
     *
     * @return whether it has now waited another, although the leader must know of it
     */
    public boolean isOverdue(long timeoutMillis) {
        long now = clock.getAsLong();
        Waiting first = isEmpty() ? null : first();
        if (first == null || !first.equals(front)) {
            front = first;
            frontMillis = now;
            return false;
        }
        if (now - frontMillis < timeoutMillis) {
            return false;
        }
        frontMillis = now;
        boolean forwardedBefore = first.forwardedMillis >= 0;
        forward(now, timeoutMillis);
        if (forwardedBefore && !isProvable(first.bundle)) {
            pool.sendToBack(first); // Or a faulty client could depose leaders, or hide a bundle that is censored.
            return false;
        }
        return forwardedBefore;
    }

    private void forward(long now, long timeoutMillis) {
        long bytes = 0;
        for (Waiting waiting : List.copyOf(pool.ready())) {
            if (bytes > FORWARDED_BYTES || now - waiting.readyMillis < timeoutMillis) {
                return;
            }
            if (verify(waiting)) {

                waiting.forwardedMillis = now;
                bytes += waiting.bundle.size();
                host.count(Event.FORWARDED);
                broadcast(waiting.bundle);
            }
        }
    }

    private void broadcast(Bundle bundle) {
        if (bundle instanceof Requests requests) {
            pool.line(requests.session()).forwarded.put(host.self(), requests.digest());
        }
        host.network().broadcast(new Forward(bundle));
    }

    /** Whether a correct leader would believe the forwarded bundle: unsigned, f+1 correct replicas must have sent it. */
    private boolean isProvable(Bundle bundle) {
        Quorum quorum = ledger.view().quorum();
        return needsSignature(bundle)
                || quorum.vouchedBy(
                        pool.line(((Requests) bundle).session()).forwarders(bundle.digest()) - quorum.liars());
    }
}
