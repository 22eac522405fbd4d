package io.quorate.ordering;

import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.chain.Certificate;
import io.quorate.chain.Limits;
import io.quorate.chain.Lock;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.chain.Vote;
import io.quorate.crypto.Digest;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.message.PeerMessage.BatchParts;
import io.quorate.message.PeerMessage.FetchBatch;
import io.quorate.message.PeerMessage.Propose;
import io.quorate.ordering.consensus.Consensus;
import io.quorate.ordering.pending.Pending;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Puts together the batches that the open instance might decide, fetching what is missing, and serves them. */
final class Batches {
    /** The client's own copy, or the proposal, is usually about to arrive. */
    static final long BRIEF_MILLIS = 100;

    private static final long RETRY_MILLIS = 250;
    private static final int INLINE_BYTES = 2048;

    /** A session whose bundles are fetched twice within this time has them sent inline for as long. */
    private static final long INLINE_MILLIS = 5000;

    private static final class Assembly {
        final Map<Digest, Bundle> parts = new HashMap<>();

        @Nullable
        BatchHeader header;

        @Nullable
        Batch whole;

        List<Integer> holders = List.of();
        long askMillis = Long.MAX_VALUE;
        int asked;
    }

    private record Fetched(long atMillis, long instance, boolean repeatedly) {}

    private final Host host;
    private final Pending pending;
    private final Consensus consensus;
    private final Latencies latencies;
    private final Predicate<SessionId> heldBack;
    private final Map<Digest, Assembly> assemblies = new LinkedHashMap<>();
    private final Map<SessionId, Fetched> fetched = new HashMap<>();
    private long instance;
    private @Nullable Batch previous;

    /** The predicate tells the sessions whose bundles the followers may not have read yet. */
    Batches(
            Host host,
            Pending pending,
            Consensus consensus,
            Latencies latencies,
            long instance,
            Predicate<SessionId> heldBack) {
        this.latencies = latencies;
        this.heldBack = heldBack;
        this.host = host;
        this.pending = pending;
        this.consensus = consensus;
        this.instance = instance;
    }

    /** Moves on. The batch just decided is kept for followers that are still putting it together. */
    void open(long next, @Nullable Batch decided) {
        instance = next;
        previous = decided;
        assemblies.clear();
    }

    /** Only the lock matters beyond its regency. */
    void keepOnly(@Nullable Lock lock) {
        assemblies.clear();
        if (lock != null) {
            hold(lock.batch());
        }
    }

    void hold(Batch batch) {
        assemblies.computeIfAbsent(batch.digest(), digest -> new Assembly()).whole = batch;
    }

    /** The batch, if all of it is here. If it is not by the given delay, it is fetched from those who hold it. */
    @Nullable
    Batch get(Digest digest, List<Integer> holders, long delayMillis) {
        Assembly assembly = assemblies.computeIfAbsent(digest, absent -> new Assembly());
        if (assembly.whole == null && assembly.header == null) {
            Propose proposal = consensus.proposalOf(digest);
            if (proposal != null) {
                add(assembly, proposal.header(), proposal.inline());
            }
        }
        BatchHeader header = assembly.header;
        if (assembly.whole == null
                && header != null
                && missing(assembly, header).isEmpty()) {
            Batch batch = new Batch(
                    header, header.bundles().stream().map(assembly.parts::get).toList());
            // A faulty leader could list all that waits here, which no frame would hold.
            assembly.whole = batch.bundles().size() > 1 && batch.size() > Limits.BATCH_BYTES ? null : batch;
        }
        if (assembly.whole == null) {
            Set<Integer> all = new LinkedHashSet<>(assembly.holders);
            all.addAll(holders);
            all.remove(host.self());
            assembly.holders = List.copyOf(all);
            if (assembly.asked == 0) {
                assembly.askMillis = Math.min(assembly.askMillis, host.now() + delayMillis);
                askIfDue(digest, assembly);
            }
        }
        return assembly.whole;
    }

    /** The batch that a certificate is for; every correct voter holds it. */
    @Nullable
    Batch get(Certificate certificate) {
        return get(
                certificate.digest(),
                certificate.votes().stream().map(Vote::voter).toList(),
                BRIEF_MILLIS);
    }

    private void add(Assembly assembly, BatchHeader header, List<Bundle> bundles) {
        assembly.header = header;
        Set<Digest> listed = new HashSet<>(header.bundles());
        long bytes = assembly.parts.values().stream().mapToLong(Bundle::size).sum();
        for (Bundle bundle : bundles) {
            // No valid batch is larger, and a faulty leader could list a thousand of the largest bundles.
            if (listed.contains(bundle.digest()) && bytes <= Limits.BATCH_BYTES) {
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

    void onTick() {
        assemblies.forEach(this::askIfDue);
        fetched.values().removeIf(last -> host.now() - last.atMillis() > INLINE_MILLIS);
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
            host.count(Event.FETCHED_BATCH);
            host.network().send(holder, new FetchBatch(instance, digest, missing));
        }
    }

    void onParts(BatchParts parts) {
        Assembly assembly = assemblies.get(parts.header().digest());
        if (assembly != null && assembly.whole == null) {
            add(assembly, parts.header(), parts.bundles());
        }
    }

    /** Returns how many bytes of bundles it sent. */
    long onFetch(int peer, FetchBatch fetch) {
        Assembly assembly = assemblies.get(fetch.batch());
        Batch batch = assembly == null ? previous : assembly.whole;
        if (batch == null || !batch.digest().equals(fetch.batch())) {
            return 0;
        }
        Set<Digest> missing = new HashSet<>(fetch.missing());
        List<Bundle> bundles = batch.bundles().stream()
                .filter(bundle -> missing.isEmpty() || missing.contains(bundle.digest()))
                .toList();
        host.network().send(peer, new BatchParts(batch.header(), bundles));
        for (Bundle bundle : bundles) {
            if (!missing.isEmpty() && bundle instanceof Requests requests) {
                Fetched last = fetched.get(requests.session());
                boolean again = last != null && (last.repeatedly() || last.instance() != batch.instance());
                fetched.put(requests.session(), new Fetched(host.now(), batch.instance(), again));
            }
        }
        return bundles.stream().mapToLong(Bundle::size).sum();
    }

    /** The bundles to send inside a proposal. Clients send theirs to everyone, so large ones go by digest. */
    List<Bundle> inline(Batch batch) {
        return batch.bundles().stream().filter(this::goesInline).toList();
    }

    private boolean goesInline(Bundle bundle) {
        if (bundle.size() <= INLINE_BYTES
                || !(bundle instanceof Requests requests)
                || heldBack.test(requests.session())) {
            return true;
        }
        Fetched last = fetched.get(requests.session());
        return last != null && last.repeatedly();
    }
}
