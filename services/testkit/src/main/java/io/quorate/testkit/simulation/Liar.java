package io.quorate.testkit.simulation;

import io.quorate.host.Keys;
import io.quorate.message.Message;
import io.quorate.storage.Checkpoints;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Stands between an honest replica and the network, and makes it a faulty one. It is made from {@link Means}, so it can
 * sign whatever it invents. It counts toward f for as long as it is installed.
 */
public interface Liar {
    /**
     * What a liar has to work with.
     *
     * @param keys the replica's real keys
     * @param network sends as the replica, past the liar
     * @param checkpoints the checkpoints that the replica holds now
     */
    record Means(Keys keys, RandomGenerator random, Consumer<Envelope> network, Supplier<Checkpoints> checkpoints) {}

    /** What leaves in place of a message that the replica sends, which may be nothing. A broadcast comes once for each peer. */
    List<Message> rewrite(Envelope outgoing);

    /** Sees a message that arrives, and says whether the replica sees it too. */
    default boolean admit(Envelope incoming) {
        return true;
    }
}
