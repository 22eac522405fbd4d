package io.quorate.client;

import io.quorate.membership.View;
import io.quorate.message.Message;

/**
 * A client's connections to the replicas. Sending never waits: a message is dropped if its link is down or too far
 * behind.
 */
public interface ClientLinks {
    void send(int replica, Message message);

    /**
     * Keeps connections to this view's members and learners from now on. Nothing more is delivered from a replica with
     * other keys.
     */
    void follow(View view);
}
