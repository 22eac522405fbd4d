package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Rejoin;
import io.quorate.chain.Subject;
import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import java.util.List;

/**
 * Tells, on a timer, one of the lies that need no incoming message: it asks for a leader change without cause, asks to
 * rejoin without need, sets its clock wrong, or replays old messages.
 */
final class Heckler implements Liar {
    private static final List<Integer> CLOCK_ERRORS_MILLIS =
            List.of(0, 2000, -2000, 25_000, -25_000, 40_000, -40_000, 86_400_000, -86_400_000);

    private final Means means;
    private final Lie lie;
    private final double rate;

    Heckler(Means means, Lie lie, double rate) {
        this.means = means;
        this.lie = lie;
        this.rate = lie == Lie.FALSE_CLOCK ? 0.1 : rate;
    }

    @Override
    public void onTick() {
        if (!means.chance(rate)) {
            return;
        }
        means.count(lie);
        ReplyMessage.StatusReport status = means.status();
        switch (lie) {
            case FALSE_COMPLAINT -> tellSome(means.ballot(Subject.stop(status.view(), status.regency() + 1)));
            case NEEDLESS_REJOIN ->
                tellSome(new PeerMessage.Forward(Rejoin.of(
                        means.dossier().clusterId(),
                        means.keys().voteKey(),
                        means.self(),
                        status.view(),
                        Digest.nonce(means.random()))));
            case FALSE_CLOCK -> means.setClockError(means.pick(CLOCK_ERRORS_MILLIS));
            default -> replay();
        }
    }

    private void replay() {
        List<Message> old = means.dossier().messages();
        for (int i = 0; i < Math.min(4, old.size()); i++) {
            Message message = means.pick(old);
            if (!(message instanceof ReplyMessage)) {
                tellSome(message);
            } else if (!means.clients().isEmpty()) {
                means.send(means.pick(means.clients()), message);
            }
        }
    }

    private void tellSome(Message message) {
        means.somePeers().forEach(peer -> means.send(peer, message));
    }
}
