package io.quorate.benchmarks.faulty.traffic;

import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.crypto.Digest;
import io.quorate.identity.PartyIdentity;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.FetchBatch;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.vote.VoteSubject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/**
 * An attacker that takes a follower's place, and keeps asking the other replicas for data that is costly to send. It
 * never votes, so every quorum needs all the others.
 *
 * <p>It learns the current instance from the votes of one correct follower, called the witness here, and sends its
 * requests to the rest. It discards their answers without decrypting them, which keeps its own cost low.
 */
final class FetchingFollower {
    private static final long POSITION_MILLIS = 250;
    private static final long PAUSE_MILLIS = 20;
    private static final int QUESTIONS_AT_ONCE = 20;

    private final Digest clusterId;
    private final ReconnectingRawLink witness;
    private final List<ReconnectingRawLink> ordering = new ArrayList<>();
    private final List<ReconnectingRawLink> bulk = new ArrayList<>();

    /** The witness's last WRITE or ACCEPT. */
    private volatile VoteSubject vote = new VoteSubject(VoteSubject.Kind.ACCEPT, 0, 0, 0, Digest.ZERO);

    FetchingFollower(AttackTarget target, PartyIdentity identity) {
        clusterId = identity.genesis().id();
        int witnessId = target.followers().get(0);
        for (int replica : target.running()) {
            if (replica != witnessId) {
                ordering.add(new ReconnectingRawLink(target, identity, replica, RawLink.Purpose.ORDERING, null));
                bulk.add(new ReconnectingRawLink(target, identity, replica, RawLink.Purpose.BULK, null));
            }
        }
        witness = new ReconnectingRawLink(target, identity, witnessId, RawLink.Purpose.ORDERING, this::onWitnessed);
        FaultyProcessControl.repeat("position", POSITION_MILLIS, () -> witness.send(position()));
        ordering.forEach(link -> FaultyProcessControl.repeat("position", POSITION_MILLIS, () -> link.send(position())));
    }

    /**
     * Asks in turn for the newest batch and for one that does not exist, so that no request is a repeat of the one
     * before.
     */
    void alternateFetches() {
        repeat(ordering, () -> List.of(wholeBatch(), new FetchBatch(vote.instance(), Digest.ZERO, List.of())));
    }

    /**
     * Repeats its position, which makes the leader send its proposal again. A proposal is large only if it contains the
     * bundles, so this follower also fetches a batch's bundles now and then, which makes the leader include the next
     * ones. It learns their digests from the batch's header, which it gets by asking the witness for a bundle that does
     * not exist.
     */
    void repeatPositions() {
        FaultyProcessControl.repeat("bundles", POSITION_MILLIS, () -> {
            VoteSubject newest = vote;
            witness.send(new FetchBatch(newest.instance(), newest.digest(), List.of(Digest.ZERO)));
        });
        repeat(ordering, () -> List.of(position()));
    }

    void fetchBatchesInBulk() {
        repeat(bulk, () -> List.of(wholeBatch()));
    }

    void fetchDecisions() {
        repeat(bulk, () -> {
            long decided = Math.max(1, vote.instance() - 1);
            return List.of(new TransferMessage.FetchDecisions(TransferMessage.Reader.ORDERING, decided, decided));
        });
    }

    private static void repeat(List<ReconnectingRawLink> links, Supplier<List<Message>> questions) {
        for (ReconnectingRawLink link : links) {
            FaultyProcessControl.repeat("questions", PAUSE_MILLIS, () -> {
                List<byte[]> frames =
                        questions.get().stream().map(RawLink::frame).toList();
                link.send(Collections.nCopies(QUESTIONS_AT_ONCE / frames.size(), frames).stream()
                        .flatMap(List::stream)
                        .toList());
            });
        }
    }

    private FetchBatch wholeBatch() {
        VoteSubject newest = vote;
        return new FetchBatch(newest.instance(), newest.digest(), List.of());
    }

    /**
     * Returns a plausible position. An instance that the witness has accepted is about to be decided everywhere, so it
     * counts as decided.
     */
    private PeerMessage.Position position() {
        VoteSubject newest = vote;
        long decided = newest.kind() == VoteSubject.Kind.ACCEPT ? newest.instance() : newest.instance() - 1;
        return new PeerMessage.Position(
                clusterId, ParticipationState.VOTING, newest.view(), newest.regency(), decided, true, false);
    }

    private void onWitnessed(Message message) {
        if (message instanceof PeerMessage.Ballot ballot && ballot.subject().instance() > 0) {
            vote = ballot.subject();
        } else if (message instanceof PeerMessage.BatchParts parts) {
            BatchHeader header = parts.header();
            ordering.forEach(link -> link.send(new FetchBatch(header.instance(), header.digest(), header.bundles())));
        }
    }
}
