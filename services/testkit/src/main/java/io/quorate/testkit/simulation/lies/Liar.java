package io.quorate.testkit.simulation.lies;

import io.quorate.message.Message;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.List;

/**
 * One way in which a replica misbehaves. A liar sits between an honest production replica and the network, where it can
 * drop, change and invent messages and sign them with that replica's keys.
 */
public interface Liar {
    /**
     * Returns the messages to send in place of one that the replica sends, which may be none. A broadcast is passed in
     * once for each peer.
     */
    default List<Message> rewrite(SentMessage outgoing) {
        return List.of(outgoing.message());
    }

    /** Sees a message that arrives, and says whether the replica sees it too. */
    default boolean admit(SentMessage incoming) {
        return true;
    }

    /** Called for each connection that is up when the liar is installed, and for every later change. */
    default void onLink(int peer, long connection, boolean up) {}

    /** Called a few times a second while the replica runs. */
    default void onTick() {}

    /**
     * Whether it lies only about transferred state. Any other liar's replica counts toward f for the rest of the run,
     * because its signed votes remain.
     */
    default boolean ordersHonestly() {
        return false;
    }
}
