package io.quorate.ledger;

import io.quorate.crypto.CertificateKeyDigest;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.HeapAnnouncement;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rules for which bundles may form the next batch. A leader builds its batch with an instance of this class, and
 * followers check a proposal with the same code, so a correct leader's batch keeps the rules.
 *
 * <ul>
 *   <li>A session's bundles come in order of their numbers, without gaps or repeats, so a request runs at most once.
 *   <li>An OPEN needs an admitted identity, and a session key that no open session has.
 *   <li>Each replica announces its heap at most once in a batch.
 *   <li>A bundle that changes the view is alone in its batch.
 * </ul>
 */
public final class BatchRules {
    private static final long CLOSED = -1;

    private final Ledger ledger;
    private final Map<SessionId, Long> next = new HashMap<>();
    private final Set<Digest> claims = new HashSet<>();
    private final Set<Integer> announcers = new HashSet<>();
    private final List<Bundle> bundles = new ArrayList<>();
    private long bytes;
    private boolean endsView;

    public BatchRules(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Whether a batch that extends the ledger keeps the rules. Signatures and the clock are not checked here. */
    public static boolean allow(Ledger ledger, Batch batch) {
        BatchRules rules = new BatchRules(ledger);
        BatchHeader header = batch.header();
        for (Bundle bundle : batch.bundles()) {
            if (!rules.add(bundle)) {
                return false;
            }
        }
        return Objects.equals(header.nextView(), rules.nextView(header.proposer()));
    }

    /** Whether a bundle may join the pending requests: it could start the next batch, and it is not an announcement. */
    public static boolean allow(Ledger ledger, Bundle bundle) {
        return !(bundle instanceof HeapAnnouncement) && new BatchRules(ledger).add(bundle);
    }

    public int count() {
        return bundles.size();
    }

    public boolean hasRoomFor(Bundle bundle) {
        return bundles.isEmpty()
                || (!endsView
                        && bundles.size() < ProtocolLimits.BATCH_BUNDLES
                        && bytes + bundle.size() <= ProtocolLimits.BATCH_BYTES);
    }

    /** Adds the bundle if it may come next. */
    public boolean add(Bundle bundle) {
        if (!hasRoomFor(bundle) || !admit(bundle)) {
            return false;
        }
        bundles.add(bundle);
        bytes += bundle.size();
        return true;
    }

    private boolean admit(Bundle bundle) {
        if (bundle instanceof RequestBundle requests) {
            LedgerSession session = ledger.session(requests.session());
            if (session == null || requests.number() != next.getOrDefault(session.id(), session.next())) {
                return false;
            }
            next.put(session.id(), requests.closes() ? CLOSED : requests.number() + 1);
            return true;
        }
        if (bundle instanceof OpenSessionBundle open) {
            Digest claim = open.claim();
            return ledger.sessionClaimedBy(claim) == null
                    && ledger.admits(open.identity(), CertificateKeyDigest.of(open.certificate()))
                    && claims.add(claim);
        }

        if (bundle instanceof HeapAnnouncement announcement) {
            return ledger.admits(announcement) && announcers.add(announcement.replica());
        }

        // A change of view is alone in its batch, because that batch's header is kept for ever as the view's proof.
        endsView = bundles.isEmpty() && ViewTransition.allows(ledger, bundle);
        return endsView;
    }

    public Batch build(Digest clusterId, int proposer, long dateMillis) {
        BatchHeader header = new BatchHeader(
                clusterId,
                ledger.instance() + 1,
                ledger.head(),
                proposer,
                dateMillis,
                bundles.stream().map(Bundle::digest).toList(),
                nextView(proposer));
        return new Batch(header, List.copyOf(bundles));
    }

    private @Nullable View nextView(int proposer) {
        return endsView ? ViewTransition.after(ledger, bundles.get(0), proposer) : null;
    }
}
