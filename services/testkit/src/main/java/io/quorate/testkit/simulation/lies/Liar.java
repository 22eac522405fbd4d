package io.quorate.testkit.simulation.lies;

import io.quorate.message.Message;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.List;

/** Stands between an honest replica and the network, and makes it a faulty one. */
public interface Liar {
    /** What leaves in place of a message that the replica sends, which may be nothing. A broadcast comes once for each peer. */
    default List<Message> rewrite(Envelope outgoing) {
        return List.of(outgoing.message());
    }

    /** Sees a message that arrives, and says whether the replica sees it too. */
    default boolean admit(Envelope incoming) {
        return true;
    }

    /** Hears of the links that are up when it begins, and of every change. */
    default void onLink(int peer, long connection, boolean up) {}

    /** Called a few times a second while the replica runs. */
    default void onTick() {}

    /** Whether it lies only about state. Otherwise the replica counts toward f for good, since its signatures stay. */
    default boolean ordersHonestly() {
        return false;
    }
}
