package io.quorate.ledger;

import io.quorate.chain.Announcement;
import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.chain.Limits;
import io.quorate.chain.Open;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.crypto.CertifiedKey;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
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
        return !(bundle instanceof Announcement) && new BatchRules(ledger).add(bundle);
    }

    public int count() {
        return bundles.size();
    }

    public boolean hasRoomFor(Bundle bundle) {
        return bundles.isEmpty()
                || (!endsView && bundles.size() < Limits.BATCH_BUNDLES && bytes + bundle.size() <= Limits.BATCH_BYTES);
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
        if (bundle instanceof Requests requests) {
            Session session = ledger.session(requests.session());
            if (session == null || requests.number() != next.getOrDefault(session.id(), session.next())) {
                return false;
            }
            next.put(session.id(), requests.closes() ? CLOSED : requests.number() + 1);
            return true;
        }
        if (bundle instanceof Open open) {
            Digest claim = open.claim();
            return ledger.sessionClaimedBy(claim) == null
                    && ledger.admits(open.identity(), CertifiedKey.of(open.certificate()))
                    && claims.add(claim);
        }

        if (bundle instanceof Announcement announcement) {
            return ledger.admits(announcement) && announcers.add(announcement.replica());
        }

        // A change of view is alone in its batch, because that batch's header is kept for ever as the view's proof.
        endsView = bundles.isEmpty() && Succession.allows(ledger, bundle);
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
        return endsView ? Succession.after(ledger, bundles.get(0), proposer) : null;
    }
}
