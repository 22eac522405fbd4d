package io.quorate.ordering.proposals;

import io.quorate.host.ReplicaHost;
import io.quorate.ledger.AnnouncedHeaps;
import io.quorate.ledger.Ledger;
import io.quorate.membership.Member;
import io.quorate.message.PeerMessage.Forward;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.HeapAnnouncement;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets the size of each replica's heap into the ledger, where the agreed heap is worked out from them. It sends this
 * replica's announcement until that is ordered, holds one announcement of each replica for the next batch, and
 * complains if the leader leaves one out for too long.
 *
 * <p>Announcements alone never start a cluster's first instance. They wait for the first request, because a replica
 * whose first start comes after that instance counts as having lost its votes and has to rejoin.
 *
 * <p>An announcement is signed and goes to all replicas, and followers pass it to the leader. It names the instance of
 * its sender's last one, and may follow that after 10 s of agreed time.
 */
public final class HeapAnnouncements {
    private static final long REPEAT_MILLIS = 500;

    private record Held(HeapAnnouncement announcement, long sinceMillis) {}

    private final ReplicaHost host;
    private final VoteSignatures signatures;
    private final LongSupplier clock;
    private final Map<Integer, Held> held = new TreeMap<>();
    private long sendMillis = Long.MIN_VALUE;

    /** The leader is timed by the given clock, which stands still while this replica itself is slow. */
    public HeapAnnouncements(ReplicaHost host, VoteSignatures signatures, LongSupplier clock) {
        this.host = host;
        this.signatures = signatures;
        this.clock = clock;
    }

    /** The announcements that the next batch should hold. */
    List<Bundle> waiting() {
        return held.isEmpty()
                ? List.of()
                : held.values().stream().<Bundle>map(Held::announcement).toList();
    }

    /** Whether the leader should propose a batch for the waiting announcements alone. */
    boolean needBatch(Ledger ledger) {
        return !held.isEmpty() && ledger.instance() > 0 && ledger.agreedHeapAfter(waiting()) != null;
    }

    public void onForwarded(int peer, HeapAnnouncement announcement, Ledger ledger) {
        Held before = held.get(announcement.replica());
        boolean corrects = before != null
                && peer == announcement.replica()
                && isOutdated(before, announcement.heapBytes(), ledger);
        if ((before != null && !corrects) || !ledger.admits(announcement)) {
            return;
        }
        if (isSigned(announcement, ledger)) {
            held.put(announcement.replica(), new Held(announcement, clock.getAsLong()));
        } else {
            host.reject(peer);
        }
    }

    /**
     * Whether a replica may replace its waiting announcement. It may until the first request, which can be long in
     * coming.
     */
    private static boolean isOutdated(Held before, long heapBytes, Ledger ledger) {
        return ledger.instance() == 0 && before.announcement.heapBytes() != heapBytes;
    }

    boolean isSigned(HeapAnnouncement announcement, Ledger ledger) {
        Member member = ledger.view().listed(announcement.replica());
        return member != null && announcement.signed().isSignedBy(signatures.verifier(member), signatures.clusterId());
    }

    /** Drops the announcements that have been ordered or superseded, and those whose signer has left the view. */
    public void onDecided(Ledger ledger) {
        held.values().removeIf(one -> !ledger.admits(one.announcement) || !isSigned(one.announcement, ledger));
    }

    /** Starts every announcement's wait again, so that a new leader is not blamed for the old one's delay. */
    public void restartTimers() {
        held.replaceAll((replica, one) -> new Held(one.announcement, clock.getAsLong()));
    }

    /**
     * Sends this replica's announcement to all peers, and the others to the leader. A faulty replica could otherwise
     * send its own to the followers only, and so get a correct leader replaced.
     */
    public void onTick(Ledger ledger, int leader) {
        long heapBytes = host.settings().heap().heapBytes();
        Held before = held.get(host.self());
        if ((before == null || isOutdated(before, heapBytes, ledger)) && dueMillis(ledger) <= ledger.agreedMillis()) {
            AnnouncedHeaps.Announced last = ledger.heaps().of(host.self());
            HeapAnnouncement own = HeapAnnouncement.of(
                    signatures.clusterId(),
                    host.keys().voteKey(),
                    host.self(),
                    last == null ? 0 : last.instance(),
                    heapBytes);
            held.put(host.self(), new Held(own, clock.getAsLong()));
            sendMillis = Long.MIN_VALUE;
        }
        if (host.now() < sendMillis) {
            return;
        }
        sendMillis = host.now() + REPEAT_MILLIS;
        held.forEach((replica, one) -> {
            if (replica == host.self()) {
                host.network().broadcast(new Forward(one.announcement));
            } else if (leader != host.self() && ledger.instance() > 0) {
                host.network().send(leader, new Forward(one.announcement));
            }
        });
    }

    /**
     * Sends this replica's announcement to a peer that has just begun to take part, and so dropped the earlier copies.
     */
    public void repeatTo(int peer) {
        Held own = held.get(host.self());
        if (own != null) {
            host.network().send(peer, new Forward(own.announcement));
        }
    }

    /**
     * The agreed time from which this replica may announce its heap, or {@link Long#MAX_VALUE} if it has nothing new to
     * announce.
     */
    public long dueMillis(Ledger ledger) {
        AnnouncedHeaps.Announced last = ledger.heaps().of(host.self());
        if (host.keys().entryIn(ledger.view()) == null
                || (last != null && last.heapBytes() == host.settings().heap().heapBytes())) {
            return Long.MAX_VALUE;
        }
        return last == null ? 0 : last.nextMillis();
    }

    /**
     * Returns a reason to replace the leader if an announcement has waited for over three timeouts and a second, or
     * else null.
     */
    public @Nullable String complaint(Ledger ledger, long timeoutMillis) {
        if (!needBatch(ledger)) {
            restartTimers();
            return null;
        }
        long oldestMillis = clock.getAsLong() - 2 * REPEAT_MILLIS - 3 * timeoutMillis;
        return held.values().stream().anyMatch(one -> one.sinceMillis < oldestMillis)
                ? "it does not order the announcement of a replica's heap"
                : null;
    }
}
