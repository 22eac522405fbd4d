package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import java.util.List;

/**
 * Votes, and sometimes proposes, in a future view and regency, for every instance that its peers store messages for. If
 * the peers kept these after the liar was replaced, they would discard the messages of the correct replica that takes
 * over its id as outdated.
 */
final class FutureVoter implements Liar {
    private static final int INSTANCES_AHEAD = 256;
    private static final long FAR = 1_000_000;

    private final LiarTools tools;
    private final long viewsAhead;
    private final List<VoteSubject.Kind> kinds;
    private final boolean proposes;
    private long coveredInstance;

    FutureVoter(LiarTools tools) {
        this.tools = tools;
        viewsAhead = tools.pick(List.of(2L, FAR, FAR));
        kinds = tools.pick(List.of(
                List.of(VoteSubject.Kind.WRITE),
                List.of(VoteSubject.Kind.ACCEPT),
                List.of(VoteSubject.Kind.WRITE, VoteSubject.Kind.ACCEPT)));
        proposes = tools.chance(0.3);
    }

    @Override
    public void onTick() {
        ReplyMessage.StatusReport status = tools.status();
        long view = status.view() + viewsAhead;
        Digest nonsense = Digest.nonce(tools.random());
        coveredInstance = Math.max(coveredInstance, status.decided());
        while (coveredInstance < status.decided() + INSTANCES_AHEAD) {
            long instance = ++coveredInstance;
            kinds.forEach(kind -> tellAll(tools.ballot(new VoteSubject(kind, view, FAR, instance, nonsense))));
            if (proposes) {
                BatchHeader header = new BatchHeader(
                        tools.seenMessages().clusterId(), instance, nonsense, tools.self(), 0, List.of(), null);
                tellAll(new PeerMessage.Propose(view, FAR, header, List.of()));
            }
            tools.count(Lie.FUTURE_VOTES);
        }
    }

    private void tellAll(Message message) {
        tools.peers().forEach(peer -> tools.send(peer, message));
    }
}
