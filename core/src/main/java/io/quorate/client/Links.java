package io.quorate.client;

import io.quorate.membership.View;
import io.quorate.message.Message;

/** Sends for a client without waiting. A message is dropped if its link is down or too far behind. */
public interface Links {
    void send(int replica, Message message);

    /** From now on links are kept with this view's members and learners. Those with any other key go silent at once. */
    void follow(View view);
}
