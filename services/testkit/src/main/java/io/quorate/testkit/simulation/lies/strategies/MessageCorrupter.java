package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.codec.MalformedException;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Changes one byte in some outgoing messages of any kind. It usually signs the result again where the replica's own
 * signature is needed, so that the lie gets past the signature check.
 */
final class MessageCorrupter implements Liar {
    private final LiarTools tools;
    private final double rate;

    MessageCorrupter(LiarTools tools, double rate) {
        this.tools = tools;
        this.rate = rate;
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        Message truth = outgoing.message();
        Message mutated = tools.chance(rate) ? mutate(truth) : null;
        if (mutated == null) {
            return List.of(truth);
        }
        tools.count(Lie.MUTATION);
        Message lie = tools.chance(0.8) ? signAgain(mutated) : mutated;
        return tools.chance(0.5) ? List.of(lie) : List.of(lie, truth);
    }

    /**
     * Changes one byte. Returns null if the result no longer decodes, because the transport would reject such a frame.
     */
    private @Nullable Message mutate(Message truth) {
        byte[] frame = MessageCodec.of(truth).toBytes();
        int at = place(frame);
        frame[at] = switch (tools.random().nextInt(4)) {
            case 0 -> (byte) (frame[at] + 1);
            case 1 -> (byte) (frame[at] - 1);
            case 2 -> (byte) (frame[at] == 0 ? -1 : 0);
            default -> (byte) (frame[at] ^ (1 << tools.random().nextInt(8)));
        };
        try {
            return MessageCodec.decode(ByteBuffer.wrap(frame));
        } catch (MalformedException e) {
            return null;
        }
    }

    /**
     * Picks the byte to change. Most bytes belong to digests and signatures, so it prefers one that follows a zero,
     * which is likely to be part of a number.
     */
    private int place(byte[] frame) {
        int at = tools.random().nextInt(1, frame.length);
        for (int tries = tools.random().nextInt(8); tries > 0 && frame[at - 1] != 0; tries--) {
            at = tools.random().nextInt(1, frame.length);
        }
        return at;
    }

    private Message signAgain(Message message) {
        if (message instanceof PeerMessage.Ballot ballot) {
            return tools.ballot(ballot.subject());
        }
        if (message instanceof PeerMessage.StopData report) {
            return StopDataForger.signed(tools, report, report.decision(), report.lock());
        }
        if (message instanceof PeerMessage.Forward forward && forward.bundle() instanceof RejoinBundle rejoin) {
            return new PeerMessage.Forward(RejoinBundle.of(
                    tools.seenMessages().clusterId(),
                    tools.keys().voteKey(),
                    rejoin.replica(),
                    rejoin.view(),
                    rejoin.nonce()));
        }
        return message;
    }
}
