package io.quorate.testkit.simulation.world;

import io.quorate.message.Message;
import org.jspecify.annotations.Nullable;

/** A replica's machine or a client, as the network sees it. */
public interface Party {
    /** A replica's id, or a negative number for a client. */
    int address();

    boolean isRunning();

    void onLink(int peer, long connection, boolean up);

    void onMessage(int peer, long connection, Message message);

    /** Takes room for a frame that it sends. Returns what gives the room back, or null if the frame is to be dropped. */
    default @Nullable Runnable reserve(int peer, Message message, int frameBytes) {
        return () -> {};
    }

    /** If it has stopped reading, what is sent to it stays in the senders' queues. */
    default boolean isReading() {
        return true;
    }

    /** Whether it wants a link with this party, and takes its keys. A link needs both ends to. */
    default boolean accepts(Party other) {
        return true;
    }

    /** Takes a message that came without a link. */
    default void onIntroduction(int sender, Message message) {}

    static String name(int address) {
        return address < 0 ? "client" + address : "replica-" + address;
    }
}
