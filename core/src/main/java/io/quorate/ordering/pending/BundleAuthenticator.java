package io.quorate.ordering.pending;

import io.quorate.crypto.ClientSignatureVerifier;
import io.quorate.crypto.SignatureVerifier;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.LedgerSession;
import io.quorate.membership.Member;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.RequestSizeLimit;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a bundle is within the size limits, and is signed by the party that it claims to come from: a session, an
 * identity, the administrator or a replica.
 */
public final class BundleAuthenticator {
    private final ReplicaHost host;
    private final VoteSignatures signatures;
    private final Map<SessionId, SignatureVerifier> sessionKeys = new ConcurrentHashMap<>();

    public BundleAuthenticator(ReplicaHost host, VoteSignatures signatures) {
        this.host = host;
        this.signatures = signatures;
    }

    /**
     * Uses the agreed heap and not this replica's own, so that correct replicas with different heaps judge a proposal
     * alike.
     */
    boolean isWithinLimits(Bundle bundle, Ledger ledger) {
        int most = host.settings().maxRequestBytes();
        if (bundle instanceof RequestBundle requests) {
            return requests.largestBytes() <= new RequestSizeLimit(most, ledger.agreedHeap()).bytes();
        }
        if (bundle instanceof ReconfigurationBundle change) {
            // A cluster without storage starts again from its first members after a full restart, so it cannot change
            // them.
            return !host.settings().memoryOnly() || !change.amendment().changesMembers();
        }
        return !(bundle instanceof OpenSessionBundle open) || open.maxReplyBytes() <= most;
    }

    /** Every replica checks OPEN, REJOIN and an administrator's requests, whatever {@code requests.signed} says. */
    boolean isAlwaysVerified(Bundle bundle, Ledger ledger) {
        if (bundle instanceof RequestBundle requests) {
            LedgerSession session = ledger.session(requests.session());
            return session != null && session.isAdministrator();
        }
        return true;
    }

    boolean isSigned(Bundle bundle, Ledger ledger) {
        SignatureVerifier key = key(bundle, ledger);
        return key != null && bundle.signed().isSignedBy(key, signatures.clusterId());
    }

    /**
     * Verifies a bundle on any thread, if its session's key is already known, so that {@link #isSigned} need not do so
     * again.
     *
     * @return false if the signature was checked and is wrong
     */
    boolean checkAhead(RequestBundle requests) {
        SignatureVerifier key = sessionKeys.get(requests.session());
        return key == null || requests.signed().isSignedBy(key, signatures.clusterId());
    }

    private @Nullable SignatureVerifier key(Bundle bundle, Ledger ledger) {
        if (bundle instanceof RequestBundle requests) {
            LedgerSession session = ledger.session(requests.session());
            return session == null
                    ? null
                    : sessionKeys.computeIfAbsent(
                            session.id(), id -> host.keys().scheme().verifier(session.key()));
        }
        if (bundle instanceof OpenSessionBundle open) {
            ClientSignatureVerifier authority = host.keys().authority();
            return (message, signature) ->
                    authority.vouchesFor(open.identity(), open.certificate(), message, signature);
        }
        if (bundle instanceof ReconfigurationBundle change) {
            return (message, signature) -> host.keys()
                    .authority()
                    .vouchesFor(IdentityKeyUpdate.ADMINISTRATOR, change.certificate(), message, signature);
        }
        Member member = ledger.view().listed(((RejoinBundle) bundle).replica());
        return member == null ? null : signatures.verifier(member);
    }

    void forget(SessionId session) {
        sessionKeys.remove(session);
    }

    void forgetAll() {
        sessionKeys.clear();
    }
}
