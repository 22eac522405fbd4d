package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Subject;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds back each proposal, and its own votes on it, for a share of the timeout. */
public final class SlowLeader implements Liar {
    private final Means means;
    private final long delayMillis;
    private final List<Envelope> held = new ArrayList<>();
    private @Nullable Subject last;
    private boolean holding;

    public SlowLeader(Means means, double shareOfTimeout) {
        this.means = means;
        delayMillis = (long) (shareOfTimeout * means.settings().timeoutMillis());
    }

    @Override
    public List<Message> rewrite(Envelope outgoing) {
        if (outgoing.message() instanceof PeerMessage.Propose proposal
                && !FalseProposer.write(proposal).equals(last)) {
            Subject write = FalseProposer.write(proposal);
            last = write;
            holding = true;
            held.clear();
            means.count(Lie.SLOW_LEADER);
            means.later(delayMillis, () -> release(write));
        }
        if (holding
                && (outgoing.is(PeerMessage.Propose.class)
                        || (outgoing.message() instanceof PeerMessage.Ballot ballot
                                && ballot.subject().equals(last)))) {
            held.add(outgoing);
            return List.of();
        }
        return List.of(outgoing.message());
    }

    private void release(Subject write) {
        if (write.equals(last)) {
            holding = false;
            held.forEach(envelope -> means.send(envelope.to(), envelope.message()));
            held.clear();
        }
    }
}
