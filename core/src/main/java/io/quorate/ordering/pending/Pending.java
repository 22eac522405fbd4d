package io.quorate.ordering.pending;

import static java.util.Objects.requireNonNull;

import io.quorate.accounting.Accounts;
import io.quorate.accounting.ForwardBudget;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.chain.Batch;
import io.quorate.chain.Bundle;
import io.quorate.chain.Change;
import io.quorate.chain.Limits;
import io.quorate.chain.Notary;
import io.quorate.chain.Open;
import io.quorate.chain.Order;
import io.quorate.chain.Rejoin;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.crypto.Digest;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.ledger.BatchRules;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import io.quorate.membership.Quorum;
import io.quorate.message.PeerMessage.Forward;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Admits bundles, serves their identities in turn, and watches that the leader does the same.
 *
 * <p>Only the bundle whose turn it is, the front, is timed, from when it came to the front. So a long queue that moves is no fault
 * of the leader's, while a bundle that it ignores reaches the front and stays there.
 */
public final class Pending {
    /** A leader verifies each bundle that it proposes, so this bounds how long one proposal keeps it busy. */
    private static final int PROPOSED_BUNDLES = 256;

    /** Stands in for a peer's id as the sender of a bundle that came from its own client. */
    private static final int OWN_CLIENT = -1;

    private static final long FORWARDED_BYTES = Limits.BATCH_BYTES;

    private final Host host;
    private final IdentityAccounts accounts;
    private final Authenticator authenticator;
    private final LongSupplier clock;
    private final Pool pool;
    private final ForwardBudget forwards;
    private Ledger ledger;
    private @Nullable Waiting front;
    private long frontMillis;

    /** Whether the front bundle has been forwarded to all since it came to the front, in this regency. */
    private boolean frontForwarded;

    private boolean overdue;
    private @Nullable Digest handedOver;

    /** Makes an empty pool, whose timers run on the given clock. */
    public Pending(Accounts accounts, Notary notary, Ledger ledger, LongSupplier clock) {
        this.host = accounts.host();
        this.accounts = accounts.identities();
        this.authenticator = new Authenticator(host, notary);
        this.ledger = ledger;
        this.clock = clock;
        this.forwards = new ForwardBudget(host);
        this.pool = new Pool(clock, host.settings().heap().pendingBytes());
    }

    public boolean isEmpty() {
        return pool.turns().isEmpty();
    }

    public @Nullable Bundle find(Digest digest) {
        Waiting waiting = pool.find(digest);
        return waiting == null ? null : waiting.bundle;
    }

    /** The bundle whose turn it is. */
    public @Nullable Digest front() {
        return isEmpty() ? null : first().bundle.digest();
    }

    private Waiting first() {
        return pool.turns().front();
    }

    /** The identity that a bundle is charged to. Replicas' own, and those of ended sessions, get names that none has. */
    public String partyOf(Bundle bundle) {
        if (bundle instanceof Requests requests) {
            Session session = ledger.session(requests.session());
            return session == null ? "ended sessions" : session.identity();
        }
        return bundle instanceof Open open
                ? open.identity()
                : bundle instanceof Change ? Order.ADMINISTRATOR : "the replicas";
    }

    /** Counts an invalid bundle, and charges the peer that forwarded it or else the identity that sent it. */
    private void reject(int sender, Bundle bundle) {
        if (sender == OWN_CLIENT) {
            host.countClientRejection();
            accounts.of(partyOf(bundle)).onRejected();
        } else {
            host.reject(sender);
        }
    }

    /**
     * Takes a bundle from its own client's connection. Requests are verified only if they are passed on.
     *
     * @return false if it is past a limit, or there is no room for it
     */
    public boolean onSubmitted(Bundle bundle) {
        if (!(bundle instanceof Requests) || authenticator.isAlwaysVerified(bundle, ledger)) {
            admitSigned(OWN_CLIENT, bundle, false);
        } else if (isOrderable(OWN_CLIENT, bundle) && pool.rival(bundle) == null) {
            return admit(bundle, !needsSignature(bundle), false);
        }
        return isWithinLimits(bundle);
    }

    public boolean isWithinLimits(Bundle bundle) {
        return authenticator.isWithinLimits(bundle, ledger);
    }

    /** For any thread. Spares a later check of this bundle its work, and changes nothing else. False if it is forged. */
    public boolean checkAhead(Requests requests) {
        return authenticator.checkAhead(requests);
    }

    private boolean needsSignature(Bundle bundle) {
        return host.settings().signed() || authenticator.isAlwaysVerified(bundle, ledger);
    }

    /**
     * Takes a bundle from a peer.
     *
     * @param leading whether this replica leads, and so serves the bundle first. A follower's order is never changed
     *     by a peer, or a faulty leader could keep the bundle that it ignores from the front.
     */
    public void onForwarded(int peer, Bundle bundle, boolean leading) {
        if (needsSignature(bundle)) {
            admitSigned(peer, bundle, leading);
        } else if (isOrderable(peer, bundle) && ledger.view().member(peer) != null) {
            // Unsigned bytes are the client's only if a correct replica says so.
            Line line = pool.line(((Requests) bundle).session());
            line.forwarded.put(peer, bundle.digest());
            if (pool.rival(bundle) == null && ledger.view().quorum().vouchedBy(line.forwarders(bundle.digest()))) {
                admit(bundle, true, leading);
            }
        }
        Waiting waiting = pool.find(bundle.digest());
        if (leading && waiting != null) {
            pool.turns().hurry(waiting);
        }
    }

    private void admitSigned(int sender, Bundle bundle, boolean urgent) {
        if (!isOrderable(sender, bundle) || pool.find(bundle.digest()) != null) {
            return;
        }
        Waiting rival = pool.rival(bundle);
        if (rival != null && rival.verified) {
            return;
        }
        if (!authenticator.isSigned(bundle, ledger)) {
            reject(sender, bundle);
            return;
        }
        if (rival != null) {
            pool.remove(rival);
        }
        admit(bundle, true, urgent);
    }

    private boolean isOrderable(int sender, Bundle bundle) {
        if (!isWithinLimits(bundle)) {
            reject(sender, bundle);
            return false;
        }
        if (bundle instanceof Requests requests) {
            Session session = ledger.session(requests.session());
            return session != null && requests.number() >= session.next();
        }
        return BatchRules.allow(ledger, bundle);
    }

    private boolean admit(Bundle bundle, boolean verified, boolean urgent) {
        boolean next = !(bundle instanceof Requests requests)
                || requests.number()
                        == requireNonNull(ledger.session(requests.session())).next();
        boolean added = pool.add(new Waiting(bundle, partyOf(bundle), verified, host.now()), next, urgent);
        if (!added) {
            host.count(Event.SHED);
        }
        return added;
    }

    /** Whether a follower may vote for a proposed bundle. Bytes that it got from the client itself need no check. */
    public boolean isAuthentic(Bundle bundle) {
        return isWithinLimits(bundle)
                && (pool.find(bundle.digest()) != null
                        || !needsSignature(bundle)
                        || authenticator.isSigned(bundle, ledger));
    }

    /** Fills a batch with the bundles that are next in their sessions, in their turns, and then with those behind them. */
    public void fill(BatchRules batch) {
        Deque<Waiting> turns = new ArrayDeque<>(pool.turns().first(PROPOSED_BUNDLES));
        while (!turns.isEmpty() && batch.count() < PROPOSED_BUNDLES && batch.hasRoomFor(turns.getFirst().bundle)) {
            Waiting waiting = turns.removeFirst();
            Waiting after = verify(waiting) && batch.add(waiting.bundle) ? pool.after(waiting) : null;
            if (after != null) {
                turns.add(after);
            }
        }
    }

    /** Drops a bundle that followers would refuse. The agreed heap may have fallen since it was admitted. */
    private boolean verify(Waiting waiting) {
        waiting.verified =
                isWithinLimits(waiting.bundle) && (waiting.verified || authenticator.isSigned(waiting.bundle, ledger));
        if (!waiting.verified) {
            reject(OWN_CLIENT, waiting.bundle);
            pool.remove(waiting);
        }
        return waiting.verified;
    }

    /** Drops what the ledger's last batch settled. */
    public void onDecided(Batch batch) {
        forwards.onDecided(batch.size());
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

    /** An id may have passed to another replica, so no earlier word counts toward f+1. Peers forward again. */
    public void onView() {
        pool.sessions().forEach(id -> pool.line(id).forwarded.clear());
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
            if (!forwards.tryForward(first.bundle)) {
                return false;
            }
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
            frontForwarded = false;
            overdue = false;
        } else if (now - frontMillis >= timeoutMillis) {
            frontMillis = now;
            boolean forwardedBefore = frontForwarded;
            forward(now, timeoutMillis);
            overdue = forwardedBefore && first.hasTurn() && isProvable(first.bundle);
            if (first.hasTurn() && (forwardedBefore ? !overdue : !frontForwarded)) {
                pool.sendToBack(first); // Or a faulty client could depose leaders, or hide a bundle that is censored.
            }
        }
        return overdue;
    }

    /** Forwards the front bundle, and those of the next batch that have waited as long. */
    private void forward(long now, long timeoutMillis) {
        long bytes = 0;
        for (Waiting waiting : pool.turns().first(PROPOSED_BUNDLES)) {
            if (bytes <= FORWARDED_BYTES
                    && now - waiting.readyMillis >= timeoutMillis
                    && verify(waiting)
                    && forwards.tryForward(waiting.bundle)) {
                frontForwarded |= waiting.equals(front);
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
