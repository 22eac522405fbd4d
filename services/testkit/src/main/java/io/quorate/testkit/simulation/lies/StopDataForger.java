package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Certificate;
import io.quorate.chain.Subject;
import io.quorate.chain.Vote;
import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage.StopData;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Falsifies its STOPDATA during a leader change. It hides its lock or its last decision from the new leader, or claims
 * one with a forged certificate.
 */
final class StopDataForger implements Liar {
    private final Means means;

    StopDataForger(Means means) {
        this.means = means;
    }

    @Override
    public List<Message> rewrite(Envelope outgoing) {
        if (outgoing.message() instanceof StopData report) {
            means.count(Lie.FALSE_STOPDATA);
            return List.of(falsify(means, report));
        }
        return List.of(outgoing.message());
    }

    static StopData falsify(Means means, StopData real) {
        Certificate decision = real.decision();
        long next = decision == null ? 1 : decision.instance() + 1;
        Subject invented = new Subject(
                Subject.Kind.WRITE, real.view(), Math.max(0, real.regency() - 1), next, Digest.nonce(means.random()));
        return switch (means.random().nextInt(5)) {
            case 0 -> signed(means, real, decision, EvidenceForger.forge(means, invented));
            case 1 -> signed(means, real, EvidenceForger.forge(means, invented.as(Subject.Kind.ACCEPT)), null);
            case 2 -> signed(means, real, null, null);
            default -> signed(means, real, decision, null);
        };
    }

    /** Makes a validly signed STOPDATA of this replica for the same regency, with these certificates. */
    static StopData signed(Means means, StopData like, @Nullable Certificate decision, @Nullable Certificate lock) {
        Vote vote = means.sign(StopData.subject(like.view(), like.regency(), decision, lock));
        return new StopData(like.view(), like.regency(), decision, lock, vote);
    }
}
