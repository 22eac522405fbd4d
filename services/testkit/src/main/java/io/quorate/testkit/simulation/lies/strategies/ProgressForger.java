package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Falsifies what a replica reports about itself without proof: its position, result digests, checkpoint offers, notices
 * to clients and answers to pings.
 */
final class ProgressForger implements Liar {
    private final LiarTools tools;
    private final double rate;

    ProgressForger(LiarTools tools, double rate) {
        this.tools = tools;
        this.rate = rate;
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        Message lie = tools.chance(rate) ? falsify(outgoing.message()) : null;
        if (lie == null) {
            return List.of(outgoing.message());
        }
        tools.count(Lie.FALSE_POSITION);
        return List.of(lie);
    }

    private @Nullable Message falsify(Message message) {
        if (message instanceof Position real) {
            return new Position(
                    real.clusterId(),
                    tools.chance(0.3) ? tools.pick(List.of(ParticipationState.values())) : real.standing(),
                    near(real.view()),
                    near(real.regency()),
                    near(real.decided()),
                    tools.chance(0.5),
                    tools.chance(0.2));
        }
        if (message instanceof PeerMessage.Marks real) {
            return new PeerMessage.Marks(
                    real.clusterId(),
                    real.marks().stream()
                            .map(mark -> new PeerMessage.Mark(mark.instance(), Digest.ZERO))
                            .toList());
        }
        if (message instanceof TransferMessage.Offers real) {
            return new TransferMessage.Offers(List.of(), tools.random().nextInt(-1, 8), real.offers());
        }
        if (message instanceof ReplyMessage.Notice real) {
            return new ReplyMessage.Notice(
                    tools.chance(0.2) ? Digest.ZERO : real.clusterId(),
                    near(real.view()),
                    tools.chance(0.5),
                    tools.pick(List.of(0, real.maxRequestBytes(), ProtocolLimits.REQUEST_BYTES)),
                    tools.pick(List.of(0L, real.heapBytes(), Long.MAX_VALUE)),
                    tools.chance(0.8));
        }
        if (message instanceof PeerMessage.Pong real) {
            // A true nonce with too low an instance tries to hide a decision from a replica that is behind.
            return tools.chance(0.5)
                    ? new PeerMessage.Pong(real.nonce(), real.syncMicros(), 0)
                    : new PeerMessage.Pong(near(real.nonce()), near(0), near(0));
        }
        return null;
    }

    private long near(long real) {
        return Math.max(0, real + tools.pick(List.of(0, 0, 0, 0, 1, -1, 1_000_000, -1_000_000)));
    }
}
