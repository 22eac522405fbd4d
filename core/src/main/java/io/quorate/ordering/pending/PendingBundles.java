package io.quorate.ordering.pending;

import static java.util.Objects.requireNonNull;

import io.quorate.accounting.ForwardBudget;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.accounting.ReplicaAccounts;
import io.quorate.crypto.Digest;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.BatchRules;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.LedgerSession;
import io.quorate.membership.Quorum;
import io.quorate.message.PeerMessage.Forward;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The bundles that wait to be ordered. It admits them from clients and peers, fills the leader's batches so that
 * identities take turns, and lets a follower check that the leader leaves none out.
 *
 * <p>Only the bundle whose turn it is, called the front, is timed, and only from when it came to the front. So a long
 * queue that keeps moving does not count against the leader, while a bundle that the leader ignores reaches the front
 * and stays there. After one timeout it is forwarded to all replicas, and after another it is overdue.
 */
public final class PendingBundles {
    /**
     * The most bundles in one proposal. The leader verifies each of them, so this limits how long a proposal keeps it
     * busy.
     */
    private static final int PROPOSED_BUNDLES = 256;

    /** Stands in for a peer's id as the sender of a bundle that came from its own client. */
    private static final int OWN_CLIENT = -1;

    private static final long FORWARDED_BYTES = ProtocolLimits.BATCH_BYTES;

    private final ReplicaHost host;
    private final IdentityAccounts accounts;
    private final BundleAuthenticator authenticator;
    private final LongSupplier clock;
    private final BundlePool pool;
    private final ForwardBudget forwards;
    private Ledger ledger;
    private @Nullable WaitingBundle front;
    private long frontMillis;

    /** Whether the front bundle has been forwarded to all since it came to the front, in this regency. */
    private boolean frontForwarded;

    private boolean overdue;
    private @Nullable Digest handedOver;

    /** Makes an empty pool, whose timers run on the given clock. */
    public PendingBundles(ReplicaAccounts accounts, VoteSignatures signatures, Ledger ledger, LongSupplier clock) {
        this.host = accounts.host();
        this.accounts = accounts.identities();
        this.authenticator = new BundleAuthenticator(host, signatures);
        this.ledger = ledger;
        this.clock = clock;
        this.forwards = new ForwardBudget(host);
        this.pool = new BundlePool(clock, host.settings().heap().pendingBytes());
    }

    public boolean isEmpty() {
        return pool.order().isEmpty();
    }

    public @Nullable Bundle find(Digest digest) {
        WaitingBundle waiting = pool.find(digest);
        return waiting == null ? null : waiting.bundle;
    }

    /** The bundle whose turn it is. */
    public @Nullable Digest front() {
        return isEmpty() ? null : first().bundle.digest();
    }

    private WaitingBundle first() {
        return pool.order().front();
    }

    /**
     * The identity that a bundle is charged to. Bundles of replicas and of ended sessions get names that no identity
     * can have.
     */
    public String partyOf(Bundle bundle) {
        if (bundle instanceof RequestBundle requests) {
            LedgerSession session = ledger.session(requests.session());
            return session == null ? "ended sessions" : session.identity();
        }
        return bundle instanceof OpenSessionBundle open
                ? open.identity()
                : bundle instanceof ReconfigurationBundle ? IdentityKeyUpdate.ADMINISTRATOR : "the replicas";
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
     * Takes a bundle from its own client's connection. TLS has already shown who sent it, so the signature of ordinary
     * requests is checked only if they are proposed or forwarded.
     *
     * @return false if it exceeds a limit, or there is no room for it
     */
    public boolean onSubmitted(Bundle bundle) {
        if (!(bundle instanceof RequestBundle) || authenticator.isAlwaysVerified(bundle, ledger)) {
            admitSigned(OWN_CLIENT, bundle, false);
        } else if (isOrderable(OWN_CLIENT, bundle) && pool.inPlaceOf(bundle) == null) {
            return admit(bundle, !needsSignature(bundle), false);
        }
        return isWithinLimits(bundle);
    }

    public boolean isWithinLimits(Bundle bundle) {
        return authenticator.isWithinLimits(bundle, ledger);
    }

    /**
     * Verifies a bundle on any thread, so that the ordering thread need not, and returns false if it is forged. It
     * admits nothing.
     */
    public boolean checkAhead(RequestBundle requests) {
        return authenticator.checkAhead(requests);
    }

    private boolean needsSignature(Bundle bundle) {
        return host.settings().signed() || authenticator.isAlwaysVerified(bundle, ledger);
    }

    /**
     * Takes a bundle that a peer has forwarded.
     *
     * @param leading whether this replica is the leader, and so serves the bundle early. A peer never changes a
     *     follower's order, or a faulty leader could keep a bundle that it ignores away from the front.
     */
    public void onForwarded(int peer, Bundle bundle, boolean leading) {
        if (needsSignature(bundle)) {
            admitSigned(peer, bundle, leading);
        } else if (isOrderable(peer, bundle) && ledger.view().member(peer) != null) {
            // An unsigned bundle is believed only when so many replicas forward it that one of them is correct.
            SessionBundles sessionBundles = pool.line(((RequestBundle) bundle).session());
            sessionBundles.forwarded.put(peer, bundle.digest());
            if (pool.inPlaceOf(bundle) == null
                    && ledger.view().quorum().vouchedBy(sessionBundles.forwarders(bundle.digest()))) {
                admit(bundle, true, leading);
            }
        }
        WaitingBundle waiting = pool.find(bundle.digest());
        if (leading && waiting != null) {
            pool.order().prioritize(waiting);
        }
    }

    private void admitSigned(int sender, Bundle bundle, boolean urgent) {
        if (!isOrderable(sender, bundle) || pool.find(bundle.digest()) != null) {
            return;
        }
        WaitingBundle rival = pool.inPlaceOf(bundle);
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
        if (bundle instanceof RequestBundle requests) {
            LedgerSession session = ledger.session(requests.session());
            return session != null && requests.number() >= session.next();
        }
        return BatchRules.allow(ledger, bundle);
    }

    private boolean admit(Bundle bundle, boolean verified, boolean urgent) {
        boolean next = !(bundle instanceof RequestBundle requests)
                || requests.number()
                        == requireNonNull(ledger.session(requests.session())).next();
        boolean added = pool.add(new WaitingBundle(bundle, partyOf(bundle), verified, host.now()), next, urgent);
        if (!added) {
            host.count(CountedEvent.SHED);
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

    /**
     * Fills a batch. Each session's next bundle is added in its turn, and the later bundles of those sessions follow
     * while there is room.
     */
    public void fill(BatchRules batch) {
        Deque<WaitingBundle> turns = new ArrayDeque<>(pool.order().first(PROPOSED_BUNDLES));
        while (!turns.isEmpty() && batch.count() < PROPOSED_BUNDLES && batch.hasRoomFor(turns.getFirst().bundle)) {
            WaitingBundle waiting = turns.removeFirst();
            WaitingBundle after = verify(waiting) && batch.add(waiting.bundle) ? pool.after(waiting) : null;
            if (after != null) {
                turns.add(after);
            }
        }
    }

    /**
     * Returns whether followers would accept a bundle, and drops it if not. Its size is checked again, because the
     * agreed heap may have fallen since it was admitted.
     */
    private boolean verify(WaitingBundle waiting) {
        waiting.verified =
                isWithinLimits(waiting.bundle) && (waiting.verified || authenticator.isSigned(waiting.bundle, ledger));
        if (!waiting.verified) {
            reject(OWN_CLIENT, waiting.bundle);
            pool.remove(waiting);
        }
        return waiting.verified;
    }

    /**
     * Drops the bundles that a decided batch has ordered or made obsolete. The ledger must already have applied the
     * batch.
     */
    public void onDecided(Batch batch) {
        forwards.onDecided(batch.size());
        for (Bundle bundle : batch.bundles()) {
            if (bundle instanceof RequestBundle requests) {
                WaitingBundle waiting = pool.find(bundle.digest());
                if (waiting != null) {
                    host.probe().onOrdered(host.now() - waiting.arrivedMillis);
                }
                LedgerSession session = ledger.session(requests.session());
                if (session != null) {
                    pool.advance(session);
                }
            } else if (bundle instanceof OpenSessionBundle) {
                WaitingBundle same = pool.inPlaceOf(bundle);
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

    /** Drops the waiting OPENs that a change of identities has made invalid. */
    public void onIdentitiesChanged() {
        dropSettledSingles();
    }

    /**
     * Forgets who forwarded what, since an id may have passed to another replica in the new view. Peers will forward
     * again.
     */
    public void onView() {
        pool.sessions().forEach(id -> pool.line(id).forwarded.clear());
    }

    /** Moves to a ledger that a state transfer brought. */
    public void onSkipped(Ledger later) {
        ledger = later;
        authenticator.forgetAll();
        for (SessionId id : pool.sessions()) {
            LedgerSession session = ledger.session(id);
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

    /** Restarts the front bundle's timer, so that a new leader is not blamed for the old one's delay. */
    public void onNewRegency() {
        front = null;

        handedOver = null;
    }

    /**
     * Sends the front bundle to the leader, once, and returns whether a correct leader must now know of it. An unsigned
     * bundle goes to all replicas.
     */
    public boolean handOverFront(int leader) {
        WaitingBundle first = first();
        // A leader that is one decision behind does not know the newest sessions yet.
        if ((first.bundle instanceof RequestBundle requests
                        && requests.session().instance() == ledger.instance())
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
                        || batch.size() + first().bundle.size() > ProtocolLimits.BATCH_BYTES / 2
                        || first().bundle instanceof RejoinBundle
                        || first().bundle instanceof ReconfigurationBundle);
    }

    /**
     * Runs the front bundle's timer. When that bundle has waited one timeout, it is forwarded to all replicas.
     *
     * @return whether it has waited a second timeout, although a correct leader must know of it
     */
    public boolean isOverdue(long timeoutMillis) {
        long now = clock.getAsLong();
        WaitingBundle first = isEmpty() ? null : first();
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
                // The leader cannot be blamed for this bundle. Left at the front, it would let a faulty client get
                // leaders replaced, or hide a bundle that is being censored.
                pool.sendToBack(first);
            }
        }
        return overdue;
    }

    /** Forwards the front bundle, and those of the next batch that have waited as long. */
    private void forward(long now, long timeoutMillis) {
        long bytes = 0;
        for (WaitingBundle waiting : pool.order().first(PROPOSED_BUNDLES)) {
            if (bytes <= FORWARDED_BYTES
                    && now - waiting.readyMillis >= timeoutMillis
                    && verify(waiting)
                    && forwards.tryForward(waiting.bundle)) {
                frontForwarded |= waiting.equals(front);
                bytes += waiting.bundle.size();
                host.count(CountedEvent.FORWARDED);
                broadcast(waiting.bundle);
            }
        }
    }

    private void broadcast(Bundle bundle) {
        if (bundle instanceof RequestBundle requests) {
            pool.line(requests.session()).forwarded.put(host.self(), requests.digest());
        }
        host.network().broadcast(new Forward(bundle));
    }

    /**
     * Whether a correct leader would believe the forwarded bundle. An unsigned one must have been forwarded by f+1
     * correct replicas, since the faulty ones may not have sent it to the leader.
     */
    private boolean isProvable(Bundle bundle) {
        Quorum quorum = ledger.view().quorum();
        return needsSignature(bundle)
                || quorum.vouchedBy(
                        pool.line(((RequestBundle) bundle).session()).forwarders(bundle.digest()) - quorum.liars());
    }
}
