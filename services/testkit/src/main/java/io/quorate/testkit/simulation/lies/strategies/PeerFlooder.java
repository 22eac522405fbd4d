package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import java.util.List;

/**
 * Sends one peer a burst of distinct messages of one kind, such as votes for future instances, that the peer might
 * store for later. It exposes any queue that has no limit.
 */
final class PeerFlooder implements Liar {
    /** The size of a burst. It exceeds {@code QueueChecker.USUAL_LIMIT}, so a queue that keeps all of it is noticed. */
    private static final int MESSAGES = 1200;

    private final LiarTools tools;
    /** Bursts are limited, because each takes as much real time as a simulated second of the whole cluster. */
    private int burstsLeft = 2;

    PeerFlooder(LiarTools tools) {
        this.tools = tools;
    }

    @Override
    public void onTick() {
        if (burstsLeft > 0 && tools.chance(0.1)) {
            burstsLeft--;
            int peer = tools.pick(tools.peers());
            int kind = tools.random().nextInt(8);
            ReplyMessage.StatusReport status = tools.status();
            for (int i = 1; i <= MESSAGES; i++) {
                tools.send(peer, message(kind, status, i));
            }
            tools.count(Lie.FLOOD);
        }
    }

    private Message message(int kind, ReplyMessage.StatusReport status, int index) {
        Digest clusterId = tools.seenMessages().clusterId();
        Digest nonsense = Digest.nonce(tools.random());
        long view = status.view();
        long open = status.decided() + 1;
        BatchHeader header = new BatchHeader(clusterId, open + index, nonsense, tools.self(), 0, List.of(), null);
        return switch (kind) {
            case 0 ->
                tools.ballot(new VoteSubject(VoteSubject.Kind.ACCEPT, view, status.regency(), open + index, nonsense));
            case 1 ->
                tools.ballot(new VoteSubject(VoteSubject.Kind.WRITE, view, status.regency() + index, open, nonsense));
            case 2 -> tools.ballot(VoteSubject.stop(view, status.regency() + 1 + index));
            case 3 -> new PeerMessage.Propose(view, status.regency(), header, List.of());
            case 4 -> new PeerMessage.BatchParts(header, List.of());
            case 5 ->
                new PeerMessage.Forward(
                        RequestBundle.of(clusterId, null, new SessionId(1, index), 0, 0, false, List.of()));
            case 6 -> new PeerMessage.Marks(clusterId, List.of(new PeerMessage.Mark(open + index, nonsense)));
            default -> new TransferMessage.FetchChunk(nonsense, index);
        };
    }
}
