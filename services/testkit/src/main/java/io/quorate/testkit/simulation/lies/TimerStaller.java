package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Subject;
import io.quorate.membership.Quorum;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.node.ReplicaNode;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * As the leader, tries to keep the followers from timing out while it censors. It makes all followers but f believe
 * that they are behind whenever they check their timers, because a replica that is behind does not blame the leader.
 *
 * <p>The first f followers get every message, so they decide an instance and vote in the next. Just enough of the
 * others get the proposal to form a quorum, but not the leader's ACCEPT, and the rest get nothing. Together with the
 * leader's inflated position, f+1 peers then seem to be ahead of them. The held messages are released between their
 * ticks, before they would fetch them, and by the next tick they are behind again.
 */
public final class TimerStaller implements Liar {
    private static final long INFLATION = 1_000_000;

    private static final int HOLD_MILLIS = 35;
    /**
     * The time without ticks that the held followers need to catch up, vote and fall behind again, if messages take a
     * millisecond.
     */
    private static final int GAP_MILLIS = 12;

    private static final int LONGEST_WAIT_MILLIS = 50;

    private record Held(long instance, Envelope envelope) {}

    private final Means means;
    private final List<Held> held = new ArrayList<>();
    private boolean releaseDue;

    public TimerStaller(Means means) {
        this.means = means;
    }

    @Override
    public List<Message> rewrite(Envelope outgoing) {
        Message message = outgoing.message();
        if (outgoing.to() < 0 || means.leader() != means.self()) {
            return List.of(message);
        }
        if (message instanceof PeerMessage.Position real) {
            return List.of(new PeerMessage.Position(
                    real.clusterId(),
                    real.standing(),
                    real.view(),
                    real.regency(),
                    real.decided() + INFLATION,
                    real.synced(),
                    real.wantsBatch()));
        }
        Quorum quorum = means.members().quorum();
        int place = means.peers().indexOf(outgoing.to());
        if (place < quorum.f()) {
            return List.of(message);
        }
        boolean votes = place < quorum.fewest() - 1;
        if (message instanceof PeerMessage.Propose proposal && !votes) {
            return hold(proposal.header().instance(), outgoing);
        }
        if (message instanceof PeerMessage.Ballot ballot
                && (outgoing.is(Subject.Kind.ACCEPT) || (outgoing.is(Subject.Kind.WRITE) && !votes))) {
            return hold(ballot.subject().instance(), outgoing);
        }
        return outgoing.is(PeerMessage.History.class) || outgoing.is(TransferMessage.Decisions.class)
                ? List.of()
                : List.of(message);
    }

    private List<Message> hold(long instance, Envelope outgoing) {
        held.add(new Held(instance, outgoing));
        means.count(Lie.STALLED_TIMERS);
        if (!releaseDue) {
            releaseDue = true;
            means.later(HOLD_MILLIS, () -> means.later(millisUntilGap(), this::release));
        }
        return List.of();
    }

    /** Returns the wait until none of the held followers has a tick in the next {@code GAP_MILLIS}. */
    private int millisUntilGap() {
        long[] untilTicks = means.peers().stream()
                .skip(means.members().quorum().f())
                .mapToLong(means::millisUntilTick)
                .toArray();
        return IntStream.range(0, LONGEST_WAIT_MILLIS)
                .filter(wait -> Arrays.stream(untilTicks)
                        .allMatch(until -> Math.floorMod(until + 1 - wait, ReplicaNode.TICK_MILLIS) > GAP_MILLIS))
                .findFirst()
                .orElse(0);
    }

    private void release() {
        releaseDue = false;
        long decided = means.status().decided();
        for (Held message : held) {
            if (message.instance <= decided) {
                means.send(message.envelope.to(), message.envelope.message());
            }
        }
        held.removeIf(message -> message.instance <= decided);
    }
}
