package io.quorate.ordering.pending;

import io.quorate.chain.Bundle;
import io.quorate.chain.Change;
import io.quorate.chain.Notary;
import io.quorate.chain.Open;
import io.quorate.chain.Order;
import io.quorate.chain.Rejoin;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.chain.SizeLimit;
import io.quorate.crypto.Authority;
import io.quorate.crypto.Verifier;
import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import io.quorate.membership.Member;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a bundle is within the size limits, and is signed by the party that it claims to come from: a session, an
 * identity, the administrator or a replica.
 */
public final class Authenticator {
    private final Host host;
    private final Notary notary;
    private final Map<SessionId, Verifier> sessionKeys = new ConcurrentHashMap<>();

    public Authenticator(Host host, Notary notary) {
        this.host = host;
        this.notary = notary;
    }

    /**
     * Uses the agreed heap and not this replica's own, so that correct replicas with different heaps judge a proposal
     * alike.
     */
    boolean isWithinLimits(Bundle bundle, Ledger ledger) {
        int most = host.settings().maxRequestBytes();
        if (bundle instanceof Requests requests) {
            return requests.largestBytes() <= new SizeLimit(most, ledger.agreedHeap()).bytes();
        }
        if (bundle instanceof Change change) {
            // A cluster without storage starts again from its first members after a full restart, so it cannot change
            // them.
            return !host.settings().memoryOnly() || !change.amendment().changesMembers();
        }
        return !(bundle instanceof Open open) || open.maxReplyBytes() <= most;
    }

    /** Every replica checks OPEN, REJOIN and an administrator's requests, whatever {@code requests.signed} says. */
    boolean isAlwaysVerified(Bundle bundle, Ledger ledger) {
        if (bundle instanceof Requests requests) {
            Session session = ledger.session(requests.session());
            return session != null && session.isAdministrator();
        }
        return true;
    }

    boolean isSigned(Bundle bundle, Ledger ledger) {
        Verifier key = key(bundle, ledger);
        return key != null && bundle.signed().isSignedBy(key, notary.clusterId());
    }

    /**
     * Verifies a bundle on any thread, if its session's key is already known, so that {@link #isSigned} need not do so
     * again.
     *
     * @return false if the signature was checked and is wrong
     */
    boolean checkAhead(Requests requests) {
        Verifier key = sessionKeys.get(requests.session());
        return key == null || requests.signed().isSignedBy(key, notary.clusterId());
    }

    private @Nullable Verifier key(Bundle bundle, Ledger ledger) {
        if (bundle instanceof Requests requests) {
            Session session = ledger.session(requests.session());
            return session == null
                    ? null
                    : sessionKeys.computeIfAbsent(
                            session.id(), id -> host.keys().scheme().verifier(session.key()));
        }
        if (bundle instanceof Open open) {
            Authority authority = host.keys().authority();
            return (message, signature) ->
                    authority.vouchesFor(open.identity(), open.certificate(), message, signature);
        }
        if (bundle instanceof Change change) {
            return (message, signature) ->
                    host.keys().authority().vouchesFor(Order.ADMINISTRATOR, change.certificate(), message, signature);
        }
        Member member = ledger.view().listed(((Rejoin) bundle).replica());
        return member == null ? null : notary.verifier(member);
    }

    void forget(SessionId session) {
        sessionKeys.remove(session);
    }

    void forgetAll() {
        sessionKeys.clear();
    }
}
