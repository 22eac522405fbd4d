package io.quorate.ordering;

import io.quorate.crypto.Signer;
import io.quorate.host.Host;
import io.quorate.message.PeerMessage;
import io.quorate.ordering.consensus.LocalReplica;

/** Gives consensus and leader change the replica's identity and its links to peers, and nothing else of the host. */
final class HostReplica implements LocalReplica {
    private final Host host;
    private final Rejoining rejoining;

    HostReplica(Host host, Rejoining rejoining) {
        this.host = host;
        this.rejoining = rejoining;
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
        return rejoining.mayVote();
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
