package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Vote;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Falsifies its STOPDATA during a leader change. It hides its lock or its last decision from the new leader, or claims
 * one with a forged certificate.
 */
final class StopDataForger implements Liar {
    private final LiarTools tools;

    StopDataForger(LiarTools tools) {
        this.tools = tools;
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        if (outgoing.message() instanceof StopData report) {
            tools.count(Lie.FALSE_STOPDATA);
            return List.of(falsify(tools, report));
        }
        return List.of(outgoing.message());
    }

    static StopData falsify(LiarTools tools, StopData real) {
        QuorumCertificate decision = real.decision();
        long next = decision == null ? 1 : decision.instance() + 1;
        VoteSubject invented = new VoteSubject(
                VoteSubject.Kind.WRITE,
                real.view(),
                Math.max(0, real.regency() - 1),
                next,
                Digest.nonce(tools.random()));
        return switch (tools.random().nextInt(5)) {
            case 0 -> signed(tools, real, decision, CertificateForger.forge(tools, invented));
            case 1 -> signed(tools, real, CertificateForger.forge(tools, invented.as(VoteSubject.Kind.ACCEPT)), null);
            case 2 -> signed(tools, real, null, null);
            default -> signed(tools, real, decision, null);
        };
    }

    /** Makes a validly signed STOPDATA of this replica for the same regency, with these certificates. */
    static StopData signed(
            LiarTools tools, StopData like, @Nullable QuorumCertificate decision, @Nullable QuorumCertificate lock) {
        Vote vote = tools.sign(StopData.subject(like.view(), like.regency(), decision, lock));
        return new StopData(like.view(), like.regency(), decision, lock, vote);
    }
}
