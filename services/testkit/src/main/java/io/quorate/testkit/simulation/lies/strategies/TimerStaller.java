package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.membership.Quorum;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.node.ReplicaNode;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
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

    private record Held(long instance, SentMessage envelope) {}

    private final LiarTools tools;
    private final List<Held> held = new ArrayList<>();
    private boolean releaseDue;

    public TimerStaller(LiarTools tools) {
        this.tools = tools;
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        Message message = outgoing.message();
        if (outgoing.to() < 0 || tools.leader() != tools.self()) {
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
        Quorum quorum = tools.members().quorum();
        int place = tools.peers().indexOf(outgoing.to());
        if (place < quorum.f()) {
            return List.of(message);
        }
        boolean votes = place < quorum.fewest() - 1;
        if (message instanceof PeerMessage.Propose proposal && !votes) {
            return hold(proposal.header().instance(), outgoing);
        }
        if (message instanceof PeerMessage.Ballot ballot
                && (outgoing.is(VoteSubject.Kind.ACCEPT) || (outgoing.is(VoteSubject.Kind.WRITE) && !votes))) {
            return hold(ballot.subject().instance(), outgoing);
        }
        return outgoing.is(PeerMessage.History.class) || outgoing.is(TransferMessage.Decisions.class)
                ? List.of()
                : List.of(message);
    }

    private List<Message> hold(long instance, SentMessage outgoing) {
        held.add(new Held(instance, outgoing));
        tools.count(Lie.STALLED_TIMERS);
        if (!releaseDue) {
            releaseDue = true;
            tools.later(HOLD_MILLIS, () -> tools.later(millisUntilGap(), this::release));
        }
        return List.of();
    }

    /** Returns the wait until none of the held followers has a tick in the next {@code GAP_MILLIS}. */
    private int millisUntilGap() {
        long[] untilTicks = tools.peers().stream()
                .skip(tools.members().quorum().f())
                .mapToLong(tools::millisUntilTick)
                .toArray();
        return IntStream.range(0, LONGEST_WAIT_MILLIS)
                .filter(wait -> Arrays.stream(untilTicks)
                        .allMatch(until -> Math.floorMod(until + 1 - wait, ReplicaNode.TICK_MILLIS) > GAP_MILLIS))
                .findFirst()
                .orElse(0);
    }

    private void release() {
        releaseDue = false;
        long decided = tools.status().decided();
        for (Held message : held) {
            if (message.instance <= decided) {
                tools.send(message.envelope.to(), message.envelope.message());
            }
        }
        held.removeIf(message -> message.instance <= decided);
    }
}
