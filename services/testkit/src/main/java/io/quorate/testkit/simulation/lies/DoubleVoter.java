package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Subject;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells each peer that it has written and accepted whatever that peer is for, and so helps another liar's equivocation. */
final class DoubleVoter implements Liar {
    private record Echo(int peer, Subject subject) {}

    private final Means means;
    /** Or two such liars would answer each other for ever. */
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

    /** Only a voter's first word counts, so the replica's own votes must not get in the way. */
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
