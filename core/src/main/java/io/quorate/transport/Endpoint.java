package io.quorate.transport;

import io.quorate.message.Message;

/** What an established connection reports to. It is called on the home loop, in the order of these methods. */
interface Endpoint {
    /** The exception: where the connection has another loop, this is called there for each message, first. */
    default void prepare(Message message) {}

    void onOpen(Connection connection);

    void onMessage(Connection connection, Message message);

    /** The other end has sent what is no message, and is about to be dropped. This is called on its connection's loop. */
    default void onMalformed() {}

    void onClosed(Connection connection);
}
