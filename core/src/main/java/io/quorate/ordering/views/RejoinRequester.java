package io.quorate.ordering.views;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage.Forward;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.ordering.peers.PeerProgress;
import io.quorate.protocol.batch.RejoinBundle;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows whether this replica may vote, and sends the REJOIN that gets it a vote when it has none.
 *
 * <p>A replica that has lost its votes sends REJOIN with a fresh nonce. Deciding that starts a new view, in which none
 * of its old signatures counts, and only then is the loss cleared. A learner goes on to send a second REJOIN, which
 * makes it a voting member.
 */
public final class RejoinRequester {
    private static final Logger LOG = LoggerFactory.getLogger(RejoinRequester.class);
    private static final long REPEAT_MILLIS = 500;

    /**
     * A replica asks to vote only when it is within this many instances of the others, so that no quorum has to wait
     * for it to catch up.
     */
    private static final long NEAR_INSTANCES = 64;

    private final ReplicaHost host;
    private final Digest clusterId;
    private final VoteJournal journal;
    private final PeerProgress peers;

    /**
     * New in each run. A REJOIN of an earlier run may have been decided before the votes were lost, and must not clear
     * the loss.
     */
    private final Digest nonce;

    /**
     * The view that this replica trusted before it read any log. The keys of earlier views may have leaked since, so a
     * history that does not lead to this view is forged.
     */
    private final View trusted;

    private boolean listed;
    private boolean member;
    private long sendMillis = Long.MIN_VALUE;

    public RejoinRequester(ReplicaHost host, Digest clusterId, VoteJournal journal, PeerProgress peers, Ledger ledger) {
        this.host = host;
        this.clusterId = clusterId;
        this.journal = journal;
        this.peers = peers;
        this.nonce = Digest.nonce(host.random());
        this.trusted = host.known().get();
        onView(ledger);
    }

    public boolean mayVote() {
        return member && !journal.votes().lost();
    }

    /**
     * Whether the rate limit on REJOINs holds this replica back. The limit is in agreed time, which passes only if
     * batches are decided.
     */
    public boolean waitsForTime(Ledger ledger) {
        return listed && journal.votes().lost() && !ledger.mayRejoin(host.self());
    }

    /**
     * Updates this replica's right to vote for the ledger's current view, and clears the loss if its own REJOIN has
     * been decided.
     */
    public void onView(Ledger ledger) {
        View view = ledger.view();
        if (ledger.views().contradicts(trusted)) {
            throw new IllegalStateException(
                    "The log leads to another view " + trusted.number() + " than the one that"
                            + " this replica trusts, so it was forged with old keys. Replace this replica, and check its peers.");
        }
        listed = host.keys().entryIn(view) != null;
        member = listed && view.member(host.self()) != null;
        sendMillis = Long.MIN_VALUE;
        // The loss is cleared only in a view after the trusted one. A decision of the trusted view proves, by the hash
        // chain, that everything before it is the real history.
        if (journal.votes().lost() && view.number() > trusted.number() && ledger.hasRejoined(host.self(), nonce)) {
            journal.setLost(false);
            host.count(CountedEvent.REJOINED);
            LOG.info("Replica {} has {}", host.self(), member ? "rejoined, and votes again" : "caught up");
        }
    }

    /**
     * Whether the replicas that are voting would still be a quorum after this learner's promotion, which ends the
     * view's weights.
     */
    private boolean leavesQuorum(View view) {
        Member self = view.listed(host.self());
        if (view.heavy().isEmpty() || self == null) {
            return true;
        }
        List<Integer> voters =
                new ArrayList<>(peers.votersWhere(view, peer -> peer.standing() == ParticipationState.VOTING));
        voters.add(host.self());
        return view.promoting(self).quorum().reachedBy(voters);
    }

    /** Sends REJOIN if the time is right. It is called at each tick while this replica may not vote. */
    public void ask(Ledger ledger, long executed) {
        boolean lost = journal.votes().lost();
        // A replica that has lost its votes need only have caught up in ordering, because the quorum may need it. A
        // learner must have caught up in execution too, because it may be about to replace a member.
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
                                ? RejoinBundle.of(clusterId, key, host.self(), view, nonce)
                                : RejoinBundle.promoting(clusterId, key, host.self(), view)));
    }
}
