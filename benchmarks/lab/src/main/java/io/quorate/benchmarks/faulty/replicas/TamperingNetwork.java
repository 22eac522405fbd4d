package io.quorate.benchmarks.faulty.replicas;

import io.quorate.host.ClientConnectionId;
import io.quorate.host.ForwardingNetwork;
import io.quorate.host.ReplicaNetwork;
import io.quorate.message.Message;

/**
 * Sits between a production replica and its transport, so that a subclass can drop, delay or change messages. By
 * default it passes everything on.
 */
abstract class TamperingNetwork extends ForwardingNetwork {
    TamperingNetwork(ReplicaNetwork network) {
        super(network);
    }

    /** Whether the replica is to see this message from a peer. */
    boolean letsIn(int replica, Message message) {
        return true;
    }

    /** Whether the replica is to see this message from a client. */
    boolean letsIn(ClientConnectionId caller, Message message) {
        return true;
    }
}
