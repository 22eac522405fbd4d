package io.quorate.transport;

import io.quorate.message.Message;

/** What an established connection reports to. It is called on the home loop, in the order of these methods. */
interface Endpoint {
    void onOpen(Connection connection);

    void onMessage(Connection connection, Message message);

    void onClosed(Connection connection);
}
