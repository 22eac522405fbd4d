package io.quorate.host;

import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import java.util.List;

/**
 * Sends for a replica, from any thread and without waiting. A message is dropped if its link is down or too far
 * behind: the protocol asks again for whatever it lacks.
 */
public interface Network {
    /** To another replica. A {@link io.quorate.message.TransferMessage} takes the connection for bulk. */
    void send(int replica, Message message);

    /** From now on, links are kept with these replicas and no others. On the ordering thread. */
    void link(List<Member> peers);

    /** To a replica with which there should be a link and is none, over a brief connection. Likewise. */
    void introduce(int replica, Message message);

    /** To every other replica. */
    void broadcast(PeerMessage message);

    void reply(Caller caller, Message message);

    /** Delivers nothing from either of a peer's connections for a while, from any thread. Only speed depends on it. */
    default void pause(int replica, long millis) {}

    /** Likewise for every connection that the caller's identity has, or opens in that time. */
    default void pause(Caller caller, long millis) {}
}
