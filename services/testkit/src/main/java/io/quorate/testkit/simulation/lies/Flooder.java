package io.quorate.testkit.simulation.lies;

import io.quorate.chain.BatchHeader;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.chain.Subject;
import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import java.util.List;

/**
 * Sends one peer a burst of distinct messages of one kind, such as votes for future instances, that the peer might
 * store for later. It exposes any queue that has no limit.
 */
final class Flooder implements Liar {
    /** The size of a burst. It exceeds {@code QueueChecker.USUAL_LIMIT}, so a queue that keeps all of it is noticed. */
    private static final int MESSAGES = 1200;

    private final Means means;
    /** Bursts are limited, because each takes as much real time as a simulated second of the whole cluster. */
    private int burstsLeft = 2;

    Flooder(Means means) {
        this.means = means;
    }

    @Override
    public void onTick() {
        if (burstsLeft > 0 && means.chance(0.1)) {
            burstsLeft--;
            int peer = means.pick(means.peers());
            int kind = means.random().nextInt(8);
            ReplyMessage.StatusReport status = means.status();
            for (int i = 1; i <= MESSAGES; i++) {
                means.send(peer, message(kind, status, i));
            }
            means.count(Lie.FLOOD);
        }
    }

    private Message message(int kind, ReplyMessage.StatusReport status, int index) {
        Digest clusterId = means.dossier().clusterId();
        Digest nonsense = Digest.nonce(means.random());
        long view = status.view();
        long open = status.decided() + 1;
        BatchHeader header = new BatchHeader(clusterId, open + index, nonsense, means.self(), 0, List.of(), null);
        return switch (kind) {
            case 0 -> means.ballot(new Subject(Subject.Kind.ACCEPT, view, status.regency(), open + index, nonsense));
            case 1 -> means.ballot(new Subject(Subject.Kind.WRITE, view, status.regency() + index, open, nonsense));
            case 2 -> means.ballot(Subject.stop(view, status.regency() + 1 + index));
            case 3 -> new PeerMessage.Propose(view, status.regency(), header, List.of());
            case 4 -> new PeerMessage.BatchParts(header, List.of());
            case 5 ->
                new PeerMessage.Forward(Requests.of(clusterId, null, new SessionId(1, index), 0, 0, false, List.of()));
            case 6 -> new PeerMessage.Marks(clusterId, List.of(new PeerMessage.Mark(open + index, nonsense)));
            default -> new TransferMessage.FetchChunk(nonsense, index);
        };
    }
}
