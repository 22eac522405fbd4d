package io.quorate.benchmarks.faulty.replicas;

import io.quorate.host.ClientConnectionId;
import io.quorate.host.ReplicaNetwork;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import java.util.List;

/**
 * Sits between a production replica and its transport, so that a subclass can drop, delay or change messages. By
 * default it passes everything on.
 */
abstract class TamperingNetwork implements ReplicaNetwork {
    private final ReplicaNetwork network;

    TamperingNetwork(ReplicaNetwork network) {
        this.network = network;
    }

    /** Whether the replica is to see this message from a peer. */
    boolean letsIn(int replica, Message message) {
        return true;
    }

    /** Whether the replica is to see this message from a client. */
    boolean letsIn(ClientConnectionId caller, Message message) {
        return true;
    }

    @Override
    public void send(int replica, Message message) {
        network.send(replica, message);
    }

    @Override
    public void link(List<Member> peers) {
        network.link(peers);
    }

    @Override
    public void introduce(int replica, Message message) {
        network.introduce(replica, message);
    }

    @Override
    public void broadcast(PeerMessage message) {
        network.broadcast(message);
    }

    @Override
    public void reply(ClientConnectionId caller, Message message) {
        network.reply(caller, message);
    }

    @Override
    public void pause(int replica, long millis) {
        network.pause(replica, millis);
    }

    @Override
    public void pause(ClientConnectionId caller, long millis) {
        network.pause(caller, millis);
    }
}
