package io.quorate.host;

import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import java.util.List;

/**
 * Sends a replica's messages without waiting. Unless a method says otherwise, any thread may call it. A message is
 * dropped if its link is down or too far behind, which is safe because the protocol asks again for whatever it lacks.
 */
public interface ReplicaNetwork {
    /**
     * Sends to another replica. A {@link io.quorate.message.TransferMessage} goes on the separate connection for
     * transfers.
     */
    void send(int replica, Message message);

    /** Keeps links with these replicas, and no others, from now on. Only the ordering thread may call it. */
    void link(List<Member> peers);

    /**
     * Sends over a brief connection to a replica with which there should be a link and is none. Only the ordering
     * thread may call it.
     */
    void introduce(int replica, Message message);

    /** Sends to every other replica. */
    void broadcast(PeerMessage message);

    void reply(ClientConnectionId caller, Message message);

    /**
     * Stops reading both of a peer's connections for a while. Correctness does not depend on it, so an implementation
     * may ignore it.
     */
    default void pause(int replica, long millis) {}

    /** Stops reading, for a while, every connection that the caller's identity has or opens in that time. */
    default void pause(ClientConnectionId caller, long millis) {}
}
