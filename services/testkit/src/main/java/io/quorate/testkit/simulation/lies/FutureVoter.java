package io.quorate.testkit.simulation.lies;

import io.quorate.chain.BatchHeader;
import io.quorate.chain.Subject;
import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import java.util.List;

/**
 * Votes, and sometimes proposes, in a future view and regency, for every instance that its peers store messages for. If
 * the peers kept these after the liar was replaced, they would discard the messages of the correct replica that takes
 * over its id as outdated.
 */
final class FutureVoter implements Liar {
    private static final int INSTANCES_AHEAD = 256;
    private static final long FAR = 1_000_000;

    private final Means means;
    private final long viewsAhead;
    private final List<Subject.Kind> kinds;
    private final boolean proposes;
    private long coveredInstance;

    FutureVoter(Means means) {
        this.means = means;
        viewsAhead = means.pick(List.of(2L, FAR, FAR));
        kinds = means.pick(List.of(
                List.of(Subject.Kind.WRITE),
                List.of(Subject.Kind.ACCEPT),
                List.of(Subject.Kind.WRITE, Subject.Kind.ACCEPT)));
        proposes = means.chance(0.3);
    }

    @Override
    public void onTick() {
        ReplyMessage.StatusReport status = means.status();
        long view = status.view() + viewsAhead;
        Digest nonsense = Digest.nonce(means.random());
        coveredInstance = Math.max(coveredInstance, status.decided());
        while (coveredInstance < status.decided() + INSTANCES_AHEAD) {
            long instance = ++coveredInstance;
            kinds.forEach(kind -> tellAll(means.ballot(new Subject(kind, view, FAR, instance, nonsense))));
            if (proposes) {
                BatchHeader header = new BatchHeader(
                        means.dossier().clusterId(), instance, nonsense, means.self(), 0, List.of(), null);
                tellAll(new PeerMessage.Propose(view, FAR, header, List.of()));
            }
            means.count(Lie.FUTURE_VOTES);
        }
    }

    private void tellAll(Message message) {
        means.peers().forEach(peer -> means.send(peer, message));
    }
}
