package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import java.util.List;

/**
 * Tells, on a timer, one of the lies that need no incoming message: it asks for a leader change without cause, asks to
 * rejoin without need, sets its clock wrong, or replays old messages.
 */
final class PeriodicLiar implements Liar {
    private static final List<Integer> CLOCK_ERRORS_MILLIS =
            List.of(0, 2000, -2000, 25_000, -25_000, 40_000, -40_000, 86_400_000, -86_400_000);

    private final LiarTools tools;
    private final Lie lie;
    private final double rate;

    PeriodicLiar(LiarTools tools, Lie lie, double rate) {
        this.tools = tools;
        this.lie = lie;
        this.rate = lie == Lie.FALSE_CLOCK ? 0.1 : rate;
    }

    @Override
    public void onTick() {
        if (!tools.chance(rate)) {
            return;
        }
        tools.count(lie);
        ReplyMessage.StatusReport status = tools.status();
        switch (lie) {
            case FALSE_COMPLAINT -> tellSome(tools.ballot(VoteSubject.stop(status.view(), status.regency() + 1)));
            case NEEDLESS_REJOIN ->
                tellSome(new PeerMessage.Forward(RejoinBundle.of(
                        tools.seenMessages().clusterId(),
                        tools.keys().voteKey(),
                        tools.self(),
                        status.view(),
                        Digest.nonce(tools.random()))));
            case FALSE_CLOCK -> tools.setClockError(tools.pick(CLOCK_ERRORS_MILLIS));
            default -> replay();
        }
    }

    private void replay() {
        List<Message> old = tools.seenMessages().messages();
        for (int i = 0; i < Math.min(4, old.size()); i++) {
            Message message = tools.pick(old);
            if (!(message instanceof ReplyMessage)) {
                tellSome(message);
            } else if (!tools.clients().isEmpty()) {
                tools.send(tools.pick(tools.clients()), message);
            }
        }
    }

    private void tellSome(Message message) {
        tools.somePeers().forEach(peer -> tools.send(peer, message));
    }
}
