package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds back each proposal, and its own votes on it, for a share of the timeout. */
public final class ProposalDelayer implements Liar {
    private final LiarTools tools;
    private final long delayMillis;
    private final List<SentMessage> held = new ArrayList<>();
    private @Nullable VoteSubject last;
    private boolean holding;

    public ProposalDelayer(LiarTools tools, double shareOfTimeout) {
        this.tools = tools;
        delayMillis = (long) (shareOfTimeout * tools.settings().timeoutMillis());
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        if (outgoing.message() instanceof PeerMessage.Propose proposal
                && !FalseProposer.write(proposal).equals(last)) {
            VoteSubject write = FalseProposer.write(proposal);
            last = write;
            holding = true;
            held.clear();
            tools.count(Lie.SLOW_LEADER);
            tools.later(delayMillis, () -> release(write));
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

    private void release(VoteSubject write) {
        if (write.equals(last)) {
            holding = false;
            held.forEach(envelope -> tools.send(envelope.to(), envelope.message()));
            held.clear();
        }
    }
}
