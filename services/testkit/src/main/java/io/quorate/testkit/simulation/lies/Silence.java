package io.quorate.testkit.simulation.lies;

import io.quorate.message.Message;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.List;
import java.util.function.Predicate;

/**
 * Drops some kinds of outgoing message to clients and to some peers. Now and then it picks other kinds and other peers.
 */
final class Silence implements Liar {
    private final Means means;
    private List<Predicate<Envelope>> kinds = List.of();
    private List<Integer> peers = List.of();

    Silence(Means means) {
        this.means = means;
        choose();
    }

    @Override
    public List<Message> rewrite(Envelope outgoing) {
        if ((outgoing.to() < 0 || peers.contains(outgoing.to()))
                && kinds.stream().anyMatch(kind -> kind.test(outgoing))) {
            means.count(Lie.SILENCE);
            return List.of();
        }
        return List.of(outgoing.message());
    }

    @Override
    public void onTick() {
        if (means.chance(0.05)) {
            choose();
        }
    }

    private void choose() {
        double share = means.pick(List.of(0.2, 0.5, 0.9));
        kinds = Envelope.KINDS.stream().filter(kind -> means.chance(share)).toList();
        peers = means.chance(0.3) ? means.peers() : means.somePeers();
    }
}
