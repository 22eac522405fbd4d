package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Subject;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Sends each peer a WRITE and an ACCEPT for whichever batch that peer proposes or votes for. This helps an equivocating
 * leader to collect quorums for two batches.
 */
final class DoubleVoter implements Liar {
    private record Echo(int peer, Subject subject) {}

    private final Means means;
    /** The votes that have been sent. Each is sent once, or two such liars would answer each other for ever. */
    private final Set<Echo> sent = new HashSet<>();

    DoubleVoter(Means means) {
        this.means = means;
    }

    @Override
    public boolean admit(Envelope incoming) {
        if (incoming.message() instanceof PeerMessage.Propose proposal) {
            echo(incoming.from(), FalseProposer.write(proposal));
        } else if (incoming.message() instanceof PeerMessage.Ballot ballot && incoming.is(Subject.Kind.WRITE)) {
            echo(incoming.from(), ballot.subject());
        }
        return true;
    }

    /**
     * Drops the replica's own votes. Peers count only a voter's first vote, so the honest ones would displace the lies.
     */
    @Override
    public List<Message> rewrite(Envelope outgoing) {
        return outgoing.is(Subject.Kind.WRITE) || outgoing.is(Subject.Kind.ACCEPT)
                ? List.of()
                : List.of(outgoing.message());
    }

    private void echo(int peer, Subject write) {
        if (sent.add(new Echo(peer, write))) {
            means.send(peer, means.ballot(write));
            means.send(peer, means.ballot(write.as(Subject.Kind.ACCEPT)));
            means.count(Lie.DOUBLE_VOTE);
        }
    }
}
