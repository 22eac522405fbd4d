package io.quorate.ordering.consensus;

import io.quorate.crypto.Signer;
import io.quorate.message.PeerMessage;

/**
 * What consensus and leader change know of the replica that they run in: its identity, and its links to the other
 * replicas. It offers no way to a clock, a client or a file. Messages may be lost, and no method waits.
 */
public interface ReplicaContext {
    int id();

    Signer voteKey();

    /** Whether this replica is a voting member of the current view, and has not lost the record of its votes. */
    boolean mayVote();

    void send(int peer, PeerMessage message);

    /** Sends a message to every other replica. */
    void broadcast(PeerMessage message);

    /** Reports that a peer has sent an invalid message, which has been dropped. */
    void reject(int peer);
}
