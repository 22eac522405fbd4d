package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Rejoin;
import io.quorate.codec.MalformedException;
import io.quorate.message.Frames;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.testkit.simulation.world.Envelope;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Changes one byte in some outgoing messages of any kind. It usually signs the result again where the replica's own
 * signature is needed, so that the lie gets past the signature check.
 */
final class Mutator implements Liar {
    private final Means means;
    private final double rate;

    Mutator(Means means, double rate) {
        this.means = means;
        this.rate = rate;
    }

    @Override
    public List<Message> rewrite(Envelope outgoing) {
        Message truth = outgoing.message();
        Message mutated = means.chance(rate) ? mutate(truth) : null;
        if (mutated == null) {
            return List.of(truth);
        }
        means.count(Lie.MUTATION);
        Message lie = means.chance(0.8) ? signAgain(mutated) : mutated;
        return means.chance(0.5) ? List.of(lie) : List.of(lie, truth);
    }

    /**
     * Changes one byte. Returns null if the result no longer decodes, because the transport would reject such a frame.
     */
    private @Nullable Message mutate(Message truth) {
        byte[] frame = Frames.of(truth).toBytes();
        int at = place(frame);
        frame[at] = switch (means.random().nextInt(4)) {
            case 0 -> (byte) (frame[at] + 1);
            case 1 -> (byte) (frame[at] - 1);
            case 2 -> (byte) (frame[at] == 0 ? -1 : 0);
            default -> (byte) (frame[at] ^ (1 << means.random().nextInt(8)));
        };
        try {
            return Frames.decode(ByteBuffer.wrap(frame));
        } catch (MalformedException e) {
            return null;
        }
    }

    /**
     * Picks the byte to change. Most bytes belong to digests and signatures, so it prefers one that follows a zero,
     * which is likely to be part of a number.
     */
    private int place(byte[] frame) {
        int at = means.random().nextInt(1, frame.length);
        for (int tries = means.random().nextInt(8); tries > 0 && frame[at - 1] != 0; tries--) {
            at = means.random().nextInt(1, frame.length);
        }
        return at;
    }

    private Message signAgain(Message message) {
        if (message instanceof PeerMessage.Ballot ballot) {
            return means.ballot(ballot.subject());
        }
        if (message instanceof PeerMessage.StopData report) {
            return StopDataForger.signed(means, report, report.decision(), report.lock());
        }
        if (message instanceof PeerMessage.Forward forward && forward.bundle() instanceof Rejoin rejoin) {
            return new PeerMessage.Forward(Rejoin.of(
                    means.dossier().clusterId(),
                    means.keys().voteKey(),
                    rejoin.replica(),
                    rejoin.view(),
                    rejoin.nonce()));
        }
        return message;
    }
}
