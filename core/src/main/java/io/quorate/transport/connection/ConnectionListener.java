package io.quorate.transport.connection;

import io.quorate.message.Message;
import io.quorate.transport.tls.ConnectionRefusal;

/**
 * Receives the events of an established connection. They are delivered on the home loop, unless a method says
 * otherwise: first {@link #onOpen}, then the messages, and last {@link #onClosed}.
 */
public interface ConnectionListener {
    /**
     * Sees each message on the connection's own loop, before it is passed to the home loop. It is not called if the two
     * are the same.
     */
    default void prepare(Message message) {}

    /** Whether it already has a connection, so that there is no need to dial. Any thread may call this. */
    default boolean isConnected() {
        return false;
    }

    /**
     * Announces that this end is about to send its hello, on a connection that it has dialled or accepted. Any thread
     * may call this.
     *
     * @throws ConnectionRefusal if a connection in the other direction came first
     */
    default void claim(boolean dialled) throws ConnectionRefusal {}

    void onOpen(FramedConnection connection);

    void onMessage(FramedConnection connection, Message message);

    /**
     * The other end has sent a frame that is not a valid message, and the connection is about to be closed. This is
     * called on the connection's own loop.
     */
    default void onMalformed() {}

    void onClosed(FramedConnection connection);
}
