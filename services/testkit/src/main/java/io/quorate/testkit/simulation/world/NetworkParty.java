package io.quorate.testkit.simulation.world;

import io.quorate.message.Message;
import org.jspecify.annotations.Nullable;

/** A replica's machine or a client, as the network sees it. */
public interface NetworkParty {
    /** A replica's id, or a negative number for a client. */
    int address();

    boolean isRunning();

    void onLink(int peer, long connection, boolean up);

    void onMessage(int peer, long connection, Message message);

    /**
     * Takes space in the send queue for a frame. Returns the action that frees it, or null if the frame must be
     * dropped.
     */
    default @Nullable Runnable reserve(int peer, Message message, int frameBytes) {
        return () -> {};
    }

    /** Whether it reads its connections. If not, what is sent to it stays in the senders' queues. */
    default boolean isReading() {
        return true;
    }

    /**
     * Whether it wants a connection with the other party, and trusts its keys. A connection needs both ends to agree.
     */
    default boolean accepts(NetworkParty other) {
        return true;
    }

    /** Receives a message that came on a one-time connection, outside the usual links. */
    default void onIntroduction(int sender, Message message) {}

    static String name(int address) {
        return address < 0 ? "client" + address : "replica-" + address;
    }
}
