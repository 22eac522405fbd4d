package io.quorate.ordering.proposals;

import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.BatchRules;
import io.quorate.ledger.Ledger;
import io.quorate.ordering.consensus.BatchPolicy;
import io.quorate.ordering.pending.PendingBundles;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.HeapAnnouncement;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds the leader's batches from the waiting bundles, and checks the batches that a leader proposes. The two are kept
 * together because a correct leader must never build a batch that a correct follower refuses.
 */
public final class ProposalRules implements BatchPolicy {
    private final ReplicaHost host;
    private final Digest clusterId;
    private final Supplier<Ledger> currentLedger;
    private final PendingBundles pending;
    private final HeapAnnouncements announcements;

    public ProposalRules(
            ReplicaHost host,
            Digest clusterId,
            Supplier<Ledger> currentLedger,
            PendingBundles pending,
            HeapAnnouncements announcements) {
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
        return rules.count() > 0 || evenIfEmpty
                ? rules.build(clusterId, host.self(), BatchDateRules.next(host, ledger))
                : null;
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
        String misdated = BatchDateRules.objection(host, ledger, header.timestampMillis());
        if (misdated != null) {
            return misdated;
        }
        if (!batch.bundles().stream().allMatch(bundle -> isAuthentic(bundle, ledger))) {
            return "a bundle is forged, or requests.signed or request.max-bytes differs between the two replicas";
        }
        return null;
    }

    private boolean isAuthentic(Bundle bundle, Ledger ledger) {
        return bundle instanceof HeapAnnouncement announcement
                ? announcements.isSigned(announcement, ledger)
                : pending.isAuthentic(bundle);
    }
}
