package io.quorate.ordering;

import io.quorate.chain.Announcement;
import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.crypto.Digest;
import io.quorate.host.Host;
import io.quorate.ledger.BatchRules;
import io.quorate.ledger.Ledger;
import io.quorate.ordering.consensus.BatchPolicy;
import io.quorate.ordering.pending.Pending;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds the leader's batches from the waiting bundles, and checks the batches that a leader proposes. The two are kept
 * together because a correct leader must never build a batch that a correct follower refuses.
 */
final class ProposalRules implements BatchPolicy {
    private final Host host;
    private final Digest clusterId;
    private final Supplier<Ledger> currentLedger;
    private final Pending pending;
    private final Announcements announcements;

    ProposalRules(
            Host host, Digest clusterId, Supplier<Ledger> currentLedger, Pending pending, Announcements announcements) {
        this.host = host;
        this.clusterId = clusterId;
        this.currentLedger = currentLedger;
        this.pending = pending;
        this.announcements = announcements;
    }

    @Override
    public @Nullable Batch build(boolean evenIfEmpty) {
        Ledger ledger = currentLedger.get();
        if (pending.isEmpty() && !evenIfEmpty && !announcements.needBatch(ledger)) {
            return null;
        }
        if (ledger.agreedHeapAfter(announcements.waiting()) == null) {
            return null;
        }
        BatchRules rules = new BatchRules(ledger);
        announcements.waiting().forEach(rules::add);
        pending.fill(rules);
        return rules.count() > 0 || evenIfEmpty ? rules.build(clusterId, host.self(), Dates.next(host, ledger)) : null;
    }

    @Override
    public @Nullable String objection(Batch batch, int leader) {
        Ledger ledger = currentLedger.get();
        BatchHeader header = batch.header();
        if (!ledger.isExtendedBy(header, clusterId)
                || header.proposer() != leader
                || !BatchRules.allow(ledger, batch)) {
            return "it does not follow from the log";
        }
        if (ledger.agreedHeapAfter(batch.bundles()) == null) {
            return "it lacks the announcements from which the first heap is agreed";
        }
        String misdated = Dates.objection(host, ledger, header.timestampMillis());
        if (misdated != null) {
            return misdated;
        }
        if (!batch.bundles().stream().allMatch(bundle -> isAuthentic(bundle, ledger))) {
            return "a bundle is forged, or requests.signed or request.max-bytes differs between the two replicas";
        }
        return null;
    }

    private boolean isAuthentic(Bundle bundle, Ledger ledger) {
        return bundle instanceof Announcement announcement
                ? announcements.isSigned(announcement, ledger)
                : pending.isAuthentic(bundle);
    }
}
