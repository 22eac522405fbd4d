package io.quorate.transport;

import io.quorate.message.Message;

/** What an established connection reports to. It is called on the home loop, in the order of these methods. */
interface Endpoint {
    /** The exception: where the connection has another loop, this is called there for each message, first. */
    default void prepare(Message message) {}

    void onOpen(Connection connection);

    void onMessage(Connection connection, Message message);

    void onClosed(Connection connection);
}
