package io.quorate.client;

import io.quorate.message.Message;

/** Sends for a client without waiting. A message is dropped if its link is down or too far behind. */
public interface Links {
    void send(int replica, Message message);
}
