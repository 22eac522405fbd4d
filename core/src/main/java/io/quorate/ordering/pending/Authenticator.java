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

/** Checks that a bundle is within this replica's limits, and signed by whom it claims. */
public final class Authenticator {
    private final Host host;
    private final Notary notary;
    private final Map<SessionId, Verifier> sessionKeys = new ConcurrentHashMap<>();

    public Authenticator(Host host, Notary notary) {
        this.host = host;
        this.notary = notary;
    }

    /** The heap is the ledger's, so that correct replicas with different heaps judge a proposal alike. */
    boolean isWithinLimits(Bundle bundle, Ledger ledger) {
        int most = host.settings().maxRequestBytes();
        if (bundle instanceof Requests requests) {
            return requests.largestBytes() <= new SizeLimit(most, ledger.agreedHeap()).bytes();
        }
        if (bundle instanceof Change change) {
            // Each life of a cluster without storage is founded by its first members.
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
     * For any thread. If it has checked this session before, does the work of {@link #isSigned} ahead of time.
     *
     * @return false if the signature is found to be wrong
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
