package io.quorate.ordering;

import io.quorate.catchup.DecisionFetcher;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.Reader;
import io.quorate.ordering.peers.PeerLatencies;
import io.quorate.ordering.peers.PeerProgress;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.VoteSignatures;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notices that this replica has fallen behind its peers, and fetches the decisions that it missed. It starts fetching
 * only when a peer claims to be ahead and this replica has been stuck for a while, and stops when votes decide an
 * instance again.
 */
final class DecisionCatchUp {
    /**
     * How long to wait, on top of a round trip, before fetching. It is normal for a peer to be one instance ahead for a
     * moment.
     */
    private static final long STALL_MILLIS = 100;

    private final ReplicaHost host;
    private final PeerProgress peers;
    private final PeerLatencies latencies;
    private final DecisionFetcher fetcher;
    private long stalledAt = -1;
    private long stalledMillis;
    private boolean active;

    DecisionCatchUp(ReplicaHost host, VoteSignatures signatures, PeerProgress peers, PeerLatencies latencies) {
        this.latencies = latencies;
        this.host = host;
        this.peers = peers;
        this.fetcher = new DecisionFetcher(host, signatures, Reader.ORDERING);
    }

    /** Whether a correct replica is known to be ahead. */
    private boolean isBehind(Ledger ledger) {
        return peers.vouchedDecided() > ledger.instance();
    }

    void onTick(Ledger ledger) {
        if (ahead(ledger).isEmpty()) {
            stalledAt = -1;
            active = false;
        } else if (stalledAt != ledger.instance()) {
            stalledAt = ledger.instance();
            stalledMillis = host.now();
        } else if (host.now() - stalledMillis >= STALL_MILLIS + latencies.roundTripMillis()) {
            active = true;
        }
    }

    /** Stops fetching, because this replica is close enough to decide from the votes that it receives. */
    void onDecidedByVotes() {
        active = false;
    }

    void onDecisions(int peer, Decisions page) {
        fetcher.onDecisions(peer, page);
    }

    @Nullable
    Decision take(Ledger ledger) {
        return fetcher.take(ledger);
    }

    /**
     * Asks for more decisions if any are needed. Returns false if a correct peer is ahead but none serves the next
     * decision, so that only a state transfer can help.
     */
    boolean fetch(Ledger ledger, int leader) {
        List<Integer> ahead = active ? ahead(ledger) : List.of();
        if (ahead.isEmpty()) {
            return true;
        }
        // Ask only as far as a correct peer has got. A request beyond that would get short pages, and the peers that
        // hold the decisions would be marked as having failed.
        View view = host.known().get();
        List<Integer> voters =
                ahead.stream().filter(peer -> view.member(peer) != null).toList();
        long[] claims = (voters.isEmpty() ? ahead : voters)
                .stream().mapToLong(peer -> peers.get(peer).decided).sorted().toArray();
        long through = claims[Math.max(0, claims.length - 1 - view.quorum().liars())];
        return fetcher.fetch(ledger.instance() + 1, through, ahead, List.of(leader)) || !isBehind(ledger);
    }

    private List<Integer> ahead(Ledger ledger) {
        return peers.where(peer -> peer.decided > ledger.instance());
    }
}
