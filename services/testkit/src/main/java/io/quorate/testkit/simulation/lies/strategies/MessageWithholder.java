package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.message.Message;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.List;
import java.util.function.Predicate;

/**
 * Drops some kinds of outgoing message to clients and to some peers. Now and then it picks other kinds and other peers.
 */
final class MessageWithholder implements Liar {
    private final LiarTools tools;
    private List<Predicate<SentMessage>> kinds = List.of();
    private List<Integer> peers = List.of();

    MessageWithholder(LiarTools tools) {
        this.tools = tools;
        choose();
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        if ((outgoing.to() < 0 || peers.contains(outgoing.to()))
                && kinds.stream().anyMatch(kind -> kind.test(outgoing))) {
            tools.count(Lie.SILENCE);
            return List.of();
        }
        return List.of(outgoing.message());
    }

    @Override
    public void onTick() {
        if (tools.chance(0.05)) {
            choose();
        }
    }

    private void choose() {
        double share = tools.pick(List.of(0.2, 0.5, 0.9));
        kinds = SentMessage.KINDS.stream().filter(kind -> tools.chance(share)).toList();
        peers = tools.chance(0.3) ? tools.peers() : tools.somePeers();
    }
}
