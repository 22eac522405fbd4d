package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.List;

/**
 * Sends the proposer of each large batch a burst of small messages, each of which asks for the whole batch. A leader
 * that answered them all would spend far more than the liar does.
 */
final class BatchRequestFlooder implements Liar {
    /** The longest burst. */
    static final int MOST = 256;

    private static final int LARGE_BYTES = 2048;

    private final LiarTools tools;
    private final Lie lie;
    private final int questions;
    private long askedInstance;

    BatchRequestFlooder(LiarTools tools, Lie lie, int questions) {
        this.tools = tools;
        this.lie = lie;
        this.questions = questions;
    }

    @Override
    public boolean admit(SentMessage incoming) {
        if (incoming.message() instanceof PeerMessage.Propose proposal
                && proposal.header().instance() > askedInstance
                && isLarge(proposal)
                && tools.isReadBy(incoming.from())) {
            askedInstance = proposal.header().instance();
            tools.count(lie);
            for (int i = 0; i < questions; i++) {
                tools.send(incoming.from(), question(proposal, i));
            }
        }
        return true;
    }

    private static boolean isLarge(PeerMessage.Propose proposal) {
        return proposal.inline().size() < proposal.header().bundles().size()
                || proposal.inline().stream().anyMatch(bundle -> bundle.size() > LARGE_BYTES);
    }

    private Message question(PeerMessage.Propose proposal, int index) {
        BatchHeader header = proposal.header();
        if (lie == Lie.BATCH_FETCHES) {
            // Every second request names a batch that does not exist, so that none is a repeat of the one before.
            return new PeerMessage.FetchBatch(
                    header.instance(), index % 2 == 0 ? header.digest() : Digest.ZERO, List.of());
        }
        // First fetch the bundles by digest, which makes the leader put the next ones inside its proposals. Then repeat
        // the position, which makes it send the proposal again.
        return index == 0
                ? new PeerMessage.FetchBatch(header.instance(), header.digest(), header.bundles())
                : new PeerMessage.Position(
                        header.clusterId(),
                        ParticipationState.VOTING,
                        proposal.view(),
                        proposal.regency(),
                        header.instance() - 1,
                        true,
                        false);
    }
}
