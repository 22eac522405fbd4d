package io.quorate.ordering;

import io.quorate.crypto.Signer;
import io.quorate.host.ReplicaHost;
import io.quorate.message.PeerMessage;
import io.quorate.ordering.consensus.ReplicaContext;
import io.quorate.ordering.views.RejoinRequester;

/** Gives consensus and leader change the replica's identity and its links to peers, and nothing else of the host. */
final class HostReplicaContext implements ReplicaContext {
    private final ReplicaHost host;
    private final RejoinRequester rejoin;

    HostReplicaContext(ReplicaHost host, RejoinRequester rejoin) {
        this.host = host;
        this.rejoin = rejoin;
    }

    @Override
    public int id() {
        return host.self();
    }

    @Override
    public Signer voteKey() {
        return host.keys().voteKey();
    }

    @Override
    public boolean mayVote() {
        return rejoin.mayVote();
    }

    @Override
    public void send(int peer, PeerMessage message) {
        host.network().send(peer, message);
    }

    @Override
    public void broadcast(PeerMessage message) {
        host.network().broadcast(message);
    }

    @Override
    public void reject(int peer) {
        host.reject(peer);
    }
}
