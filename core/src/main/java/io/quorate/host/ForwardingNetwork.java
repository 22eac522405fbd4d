package io.quorate.host;

import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import java.util.List;

/**
 * Passes every call on to another network. A wrapper extends it and overrides only the calls that it changes, so that
 * it cannot lose one, such as a pause, for which the interface has an empty default.
 */
public abstract class ForwardingNetwork implements ReplicaNetwork {
    private final ReplicaNetwork network;

    protected ForwardingNetwork(ReplicaNetwork network) {
        this.network = network;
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
