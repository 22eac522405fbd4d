package io.quorate.ordering;

import io.quorate.chain.Rejoin;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.Forward;
import io.quorate.message.Standing;
import io.quorate.ordering.consensus.VoteJournal;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says whether this replica may vote, and wins it a vote that it has lost or is yet to have. */
final class Rejoining {
    private static final Logger LOG = LoggerFactory.getLogger(Rejoining.class);
    private static final long REPEAT_MILLIS = 500;

    /** A learner asks for its vote only when it is this close, so that it does not count before it can help. */
    private static final long NEAR_INSTANCES = 64;

    private final Host host;
    private final Digest clusterId;
    private final VoteJournal journal;
    private final Peers peers;

    /** Fresh in each run: a REJOIN of an earlier run may have been decided before the loss. */
    private final Digest nonce;

    /** The view that was trusted before the log was. The keys of earlier ones may have leaked since. */
    private final View trusted;

    private boolean listed;
    private boolean member;
    private long sendMillis = Long.MIN_VALUE;

    Rejoining(Host host, Digest clusterId, VoteJournal journal, Peers peers, Ledger ledger) {
        this.host = host;
        this.clusterId = clusterId;
        this.journal = journal;
        this.peers = peers;
        this.nonce = Digest.nonce(host.random());
        this.trusted = host.known().get();
        onView(ledger);
    }

    boolean mayVote() {
        return member && !journal.votes().lost();
    }

    /** Agreed time, which limits the rate of REJOINs, passes only with instances. */
    boolean waitsForTime(Ledger ledger) {
        return listed && journal.votes().lost() && !ledger.mayRejoin(host.self());
    }

    void onView(Ledger ledger) {
        View view = ledger.view();
        if (ledger.views().contradicts(trusted)) {
            throw new IllegalStateException(
                    "The log leads to another view " + trusted.number() + " than the one that"
                            + " this replica trusts, so it was forged with old keys. Replace this replica, and check its peers.");
        }
        listed = host.keys().entryIn(view) != null;
        member = listed && view.member(host.self()) != null;
        sendMillis = Long.MIN_VALUE;
        // Only a decision of the trusted view shows, by the hash chain, that all before it is the real history.
        if (journal.votes().lost() && view.number() > trusted.number() && ledger.hasRejoined(host.self(), nonce)) {
            journal.setLost(false);
            host.count(Event.REJOINED);
            LOG.info("Replica {} has {}", host.self(), member ? "rejoined, and votes again" : "caught up");
        }
    }

    /** A promotion ends the weights, without which those who are up may be too few. */
    private boolean leavesQuorum(View view) {
        Member self = view.listed(host.self());
        if (view.heavy().isEmpty() || self == null) {
            return true;
        }
        List<Integer> voters = new ArrayList<>(peers.votersWhere(view, peer -> peer.standing() == Standing.VOTING));
        voters.add(host.self());
        return view.promoting(self).quorum().reachedBy(voters);
    }

    /** For a replica that may not vote. */
    void ask(Ledger ledger, long executed) {
        boolean lost = journal.votes().lost();
        // A member is missed even while it cannot answer clients. A newcomer is not, and may be about to replace one.
        long reached = lost ? ledger.instance() : executed;
        if (!listed
                || host.now() < sendMillis
                || !journal.isRegencySynced()
                || waitsForTime(ledger)
                || (!lost && !leavesQuorum(ledger.view()))
                || peers.vouchedDecided() > reached + NEAR_INSTANCES) {
            return;
        }
        sendMillis = host.now() + REPEAT_MILLIS;
        Signer key = host.keys().voteKey();
        long view = ledger.view().number();
        host.network()
                .broadcast(new Forward(
                        lost
                                ? Rejoin.of(clusterId, key, host.self(), view, nonce)
                                : Rejoin.promoting(clusterId, key, host.self(), view)));
    }
}
