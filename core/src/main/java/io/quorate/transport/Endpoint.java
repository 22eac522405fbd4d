package io.quorate.transport;

import io.quorate.message.Message;

/** What an established connection reports to. It is called on the home loop, in the order of these methods. */
interface Endpoint {
    /** The exception: where the connection has another loop, this is called there for each message, first. */
    default void prepare(Message message) {}

    /** Whether it has a connection, so that dialling would be in vain. For any thread. */
    default boolean isConnected() {
        return false;
    }

    /**
     * A connection is about to be offered with this end's hello, or accepted with it. For any thread.
     *
     * @throws Refusal if one in the other direction has come first
     */
    default void claim(boolean dialled) throws Refusal {}

    void onOpen(Connection connection);

    void onMessage(Connection connection, Message message);

    /** The other end has sent what is no message, and is about to be dropped. This is called on its connection's loop. */
    default void onMalformed() {}

    void onClosed(Connection connection);
}
