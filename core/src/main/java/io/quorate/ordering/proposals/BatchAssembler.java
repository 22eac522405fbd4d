package io.quorate.ordering.proposals;

import io.quorate.accounting.IdentityAccounts;
import io.quorate.accounting.ReplicaAccounts;
import io.quorate.crypto.Digest;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.message.PeerMessage.BatchParts;
import io.quorate.message.PeerMessage.FetchBatch;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.ordering.consensus.BatchStore;
import io.quorate.ordering.peers.PeerLatencies;
import io.quorate.ordering.pending.PendingBundles;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Puts together the batches that the open instance might decide. A proposal names large bundles only by digest, so they
 * are looked up among those that clients have sent here, and fetched from peers if they are missing. It also answers
 * peers that fetch from this replica, and chooses which bundles the leader sends inside its proposals.
 */
public final class BatchAssembler implements BatchStore {
    /** How long to wait before fetching, since the client's own copy or the proposal is usually about to arrive. */
    private static final long BRIEF_MILLIS = 100;

    private static final long RETRY_MILLIS = 250;
    private static final int INLINE_BYTES = 2048;

    /** One batch, as far as it has arrived, and the state of the fetch for the rest. */
    private static final class Assembly {
        final Map<Digest, Bundle> parts = new HashMap<>();

        @Nullable
        BatchHeader header;

        @Nullable
        Batch whole;

        List<Integer> holders = List.of();
        long askMillis = Long.MAX_VALUE;
        int asked;
        long begunMillis;
        long fetchMillis;
    }

    private final ReplicaHost host;
    private final PendingBundles pending;

    private final PeerLatencies latencies;
    private final IdentityAccounts identities;
    private final Map<Digest, Assembly> assemblies = new LinkedHashMap<>();
    private final InliningPolicy inlining = new InliningPolicy();
    private long instance;
    private @Nullable Batch previous;

    public BatchAssembler(ReplicaAccounts accounts, PendingBundles pending, PeerLatencies latencies, long instance) {
        this.latencies = latencies;
        this.identities = accounts.identities();
        this.host = accounts.host();
        this.pending = pending;

        this.instance = instance;
    }

    /** Moves on to the next instance. The batch just decided is kept for followers that are still fetching it. */
    public void open(long next, @Nullable Batch decided) {
        instance = next;
        previous = decided;
        assemblies.clear();
    }

    @Override
    public void clear() {
        assemblies.clear();
    }

    @Override
    public long mostBytesAhead() {
        return host.settings().heap().pendingBytes() / 6;
    }

    @Override
    public void keep(Batch batch) {
        assemblyOf(batch.digest()).whole = batch;
    }

    private Assembly assemblyOf(Digest digest) {
        return assemblies.computeIfAbsent(digest, absent -> new Assembly());
    }

    /** How long this replica waited for parts of the open instance's batch that it had to fetch. */
    public long fetchMillis(Batch batch) {
        Assembly assembly = assemblies.get(batch.digest());
        return assembly == null ? 0 : assembly.fetchMillis;
    }

    @Override
    public @Nullable Batch assemble(Digest digest, @Nullable Propose proposal, List<Integer> holders, boolean urgent) {
        Assembly assembly = assemblyOf(digest);
        if (assembly.whole == null && assembly.header == null && proposal != null) {
            add(assembly, proposal.header(), proposal.inline());
        }
        BatchHeader header = assembly.header;
        if (assembly.whole == null
                && header != null
                && missing(assembly, header).isEmpty()) {
            List<Bundle> bundles = new ArrayList<>(header.bundles().size());
            for (Digest part : header.bundles()) {
                bundles.add(assembly.parts.get(part));
            }
            Batch batch = new Batch(header, List.copyOf(bundles));
            // A faulty leader could list every bundle that waits here. Such a batch would fit no frame, so it never
            // counts as complete.
            assembly.whole = batch.bundles().size() > 1 && batch.size() > ProtocolLimits.BATCH_BYTES ? null : batch;
            assembly.fetchMillis = assembly.asked == 0 ? 0 : host.now() - assembly.begunMillis;
        }
        if (assembly.whole == null) {
            Set<Integer> all = new LinkedHashSet<>(assembly.holders);
            all.addAll(holders);
            all.remove(host.self());
            assembly.holders = List.copyOf(all);
            if (assembly.askMillis == Long.MAX_VALUE) {
                assembly.begunMillis = host.now();
            }
            if (assembly.asked == 0) {
                assembly.askMillis = Math.min(assembly.askMillis, host.now() + (urgent ? 0 : BRIEF_MILLIS));
                askIfDue(digest, assembly);
            }
        }
        return assembly.whole;
    }

    private void add(Assembly assembly, BatchHeader header, List<Bundle> bundles) {
        assembly.header = header;
        Set<Digest> listed = new HashSet<>(header.bundles());
        long bytes = 0;
        for (Bundle part : assembly.parts.values()) {
            bytes += part.size();
        }
        for (Bundle bundle : bundles) {
            // Stop at the size of the largest valid batch, or a faulty leader could make this replica hold a thousand
            // of the largest bundles.
            if (listed.contains(bundle.digest()) && bytes <= ProtocolLimits.BATCH_BYTES) {
                bytes += assembly.parts.putIfAbsent(bundle.digest(), bundle) == null ? bundle.size() : 0;
            }
        }
    }

    private List<Digest> missing(Assembly assembly, BatchHeader header) {
        List<Digest> missing = new ArrayList<>();
        for (Digest digest : header.bundles()) {
            if (assembly.parts.computeIfAbsent(digest, pending::find) == null) {
                missing.add(digest);
            }
        }
        return missing;
    }

    public void onTick() {
        assemblies.forEach(this::askIfDue);
        inlining.onTick(host.now());
    }

    private void askIfDue(Digest digest, Assembly assembly) {
        if (assembly.whole != null || host.now() < assembly.askMillis || assembly.holders.isEmpty()) {
            return;
        }
        BatchHeader header = assembly.header;
        List<Digest> missing = header == null ? List.of() : missing(assembly, header);
        if (header == null || !missing.isEmpty()) {
            int holder = assembly.holders.get(assembly.asked % assembly.holders.size());
            assembly.askMillis =
                    host.now() + latencies.roundTripMillis() + RETRY_MILLIS * Math.min(++assembly.asked, 8);
            host.count(CountedEvent.FETCHED_BATCH);
            host.network().send(holder, new FetchBatch(instance, digest, missing));
        }
    }

    public void onParts(BatchParts parts) {
        Assembly assembly = assemblies.get(parts.header().digest());
        if (assembly != null && assembly.whole == null) {
            add(assembly, parts.header(), parts.bundles());
        }
    }

    public void onFetch(int peer, FetchBatch fetch) {
        Assembly assembly = assemblies.get(fetch.batch());
        Batch batch = assembly == null ? previous : assembly.whole;
        if (batch == null || !batch.digest().equals(fetch.batch())) {
            return;
        }
        Set<Digest> missing = new HashSet<>(fetch.missing());
        List<Bundle> bundles = batch.bundles().stream()
                .filter(bundle -> missing.isEmpty() || missing.contains(bundle.digest()))
                .toList();
        host.network().send(peer, new BatchParts(batch.header(), bundles));
        if (!missing.isEmpty()) {
            bundles.forEach(bundle -> inlining.onFetched(peer, pending.partyOf(bundle), batch.instance(), host.now()));
        }
    }

    /**
     * Clients send their bundles to every replica, so large ones normally go by digest. They go inline if the identity
     * is being throttled, since the follower may then not have read them yet, or if the follower has lately had to
     * fetch that identity's bundles.
     */
    @Override
    public List<Bundle> inline(Batch batch, int peer) {
        return batch.bundles().stream()
                .filter(bundle -> goesInline(bundle, peer))
                .toList();
    }

    private boolean goesInline(Bundle bundle, int peer) {
        if (bundle.size() <= INLINE_BYTES || !(bundle instanceof RequestBundle)) {
            return true;
        }
        String identity = pending.partyOf(bundle);
        return identities.of(identity).isHeldBack() || inlining.isWanted(peer, identity, host.now());
    }

    @Override
    public boolean inlinesUnevenly() {
        return !inlining.isEmpty();
    }
}
