package io.quorate.testkit.simulation.cluster;

import static java.util.Objects.requireNonNull;

import io.quorate.flowcontrol.ConnectionBufferAccount;
import io.quorate.flowcontrol.FlowControl;
import io.quorate.flowcontrol.FlowLimits;
import io.quorate.flowcontrol.RemoteParty;
import io.quorate.flowcontrol.TrafficKind;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.node.ReplicaNode;
import io.quorate.testkit.simulation.world.SimulatedLane;
import io.quorate.testkit.simulation.world.WorkCost;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A replica's end of its simulated connections. Like the real transport, it asks the production {@link FlowControl} for buffer
 * space and for pauses, so the simulator exercises the real limits on what one party may queue.
 */
public final class SimulatedTransport {
    /** A frame that fits one TLS record arrives whole, so it needs no buffer space while it arrives. */
    private static final int WHOLE_FRAME_BYTES = 16 * 1024;

    /** A flooding party waits while this many of its messages are unhandled, as TCP's flow control would make it. */
    private static final int UNHANDLED_MESSAGES = 16;

    private record Peer(Member member, RemoteParty party) {}

    /** The one connection with a client, or the two connections with a peer, of which one carries bulk transfers. */
    private static final class Link {
        final long connection;
        final ConnectionBufferAccount buffers;
        final ConnectionBufferAccount bulk;
        final @Nullable ClientConnectionId caller;
        int unhandled;
        boolean preparing = true;
        boolean inMidFrame;

        Link(
                long connection,
                ConnectionBufferAccount buffers,
                ConnectionBufferAccount bulk,
                @Nullable ClientConnectionId caller) {
            this.connection = connection;
            this.buffers = buffers;
            this.bulk = bulk;
            this.caller = caller;
        }

        ConnectionBufferAccount buffersFor(Message message) {
            return TrafficKind.betweenReplicas(message) == TrafficKind.BULK ? bulk : buffers;
        }
    }

    private final SimulationContext context;
    private final int self;
    private final ReplicaNode node;
    private final FlowControl flowControl;
    private final SimulatedLane ordering;
    private final boolean readsClientsApart;
    private final SimulatedInbox fromPeers;
    private final SimulatedInbox fromClients;
    private final Map<Integer, Link> links = new HashMap<>();
    private final Map<Long, Integer> clients = new HashMap<>();
    private final Map<Integer, Peer> peers = new HashMap<>();

    /**
     * Makes a transport without connections.
     *
     * @param reading the simulated thread that reads from clients, which may be the ordering thread
     */
    SimulatedTransport(
            SimulationContext context,
            ReplicaHost host,
            ReplicaNode node,
            SimulatedLane ordering,
            SimulatedLane reading) {
        this.context = context;
        this.node = node;
        this.ordering = ordering;
        self = host.self();
        flowControl = new FlowControl(FlowLimits.ofReplica(host.settings()));
        readsClientsApart = !reading.equals(ordering);
        fromPeers = new SimulatedInbox(context.world.schedule(), ordering);
        fromClients = new SimulatedInbox(context.world.schedule(), reading);
    }

    void expectPeers(int count) {
        flowControl.expectPeers(count);
    }

    void onOpened(int other, long connection) {
        Runnable onEvicted = () -> drop(other, connection);
        if (other >= 0) {
            RemoteParty party = partyOf(other);
            links.put(other, new Link(connection, party.open(onEvicted), party.open(onEvicted), null));
            fromPeers.onLink(party, connection, () -> node.onPeerLink(other, true));
            return;
        }
        ClientConnectionId caller = new ClientConnectionId(connection, context.identity(other), context.key(other));
        RemoteParty party = partyOf(caller);
        ConnectionBufferAccount buffers =
                party.tryHandshake(context.world.schedule().millis()) ? party.openAsClient(onEvicted) : null;
        if (buffers == null) {
            drop(other, connection);
            return;
        }
        links.put(other, new Link(connection, buffers, buffers, caller));
        clients.put(connection, other);
        fromClients.onLink(party, connection, () -> handOver(() -> node.onClientConnected(caller)));
    }

    void onClosed(int other) {
        Link link = links.remove(other);
        if (link == null) {
            return;
        }
        link.buffers.close();
        link.bulk.close();
        ClientConnectionId caller = link.caller;
        if (caller == null) {
            fromPeers.onLink(link.buffers.party(), link.connection, () -> node.onPeerLink(other, false));
        } else {
            clients.remove(link.connection);
            fromClients.onLink(
                    link.buffers.party(), link.connection, () -> handOver(() -> node.onClientClosed(caller)));
        }
    }

    void onMessage(int sender, Message message) {
        Link link = links.get(sender);
        if (link == null || link.inMidFrame) {
            return;
        }
        int bytes = 1 + message.encodedBytes();
        link.unhandled++;
        (link.caller == null ? fromPeers : fromClients).add(link.buffers.party(), link.connection, () -> {
            if (bytes > WHOLE_FRAME_BYTES) {
                if (!link.buffersFor(message).tryReceive(bytes)) {
                    drop(sender, link.connection);
                    return;
                }
                link.buffersFor(message).onReceived(bytes);
            }
            context.world.spend(WorkCost.RECEIVE, bytes);
            read(sender, link, message);
        });
    }

    private void read(int sender, Link link, Message message) {
        ClientConnectionId caller = link.caller;
        if (caller == null) {
            link.unhandled--;
            node.onPeerMessage(sender, message);
            return;
        }
        link.preparing = link.preparing && readsClientsApart && node.prepare(caller, message);
        handOver(() -> {
            link.unhandled--;
            node.onClientMessage(caller, message);
        });
    }

    /**
     * Takes buffer space for a frame that the sender begins and never ends. Nothing more is read from that connection.
     */
    public void onPartialFrame(int sender, int bytes) {
        Link link = links.get(sender);
        if (link != null && !link.inMidFrame) {
            link.inMidFrame = true;
            if (!link.buffers.tryReceive(bytes)) {
                drop(sender, link.connection);
            }
        }
    }

    /**
     * Takes space for a frame in the send queue to this party. Returns the action that frees it, or null if the queue
     * is full.
     */
    @Nullable
    Runnable reserve(int receiver, Message message, int bytes) {
        Link link = links.get(receiver);
        ConnectionBufferAccount buffers = link == null ? null : link.buffersFor(message);
        return buffers != null && buffers.trySend(bytes) ? () -> buffers.onSent(bytes) : null;
    }

    boolean keepsUpWith(int sender) {
        Link link = links.get(sender);
        return link != null && link.unhandled < UNHANDLED_MESSAGES;
    }

    /** The client's address, if the connection is still open. */
    @Nullable
    Integer addressOf(ClientConnectionId caller) {
        return clients.get(caller.connection());
    }

    void pause(int peer, long millis) {
        if (context.machines.containsKey(peer)) {
            partyOf(peer).pause(context.world.schedule().millis(), millis);
        }
    }

    void pause(ClientConnectionId caller, long millis) {
        partyOf(caller).pause(context.world.schedule().millis(), millis);
    }

    private RemoteParty partyOf(ClientConnectionId caller) {
        return flowControl.client(caller.identity(), caller.key());
    }

    /** Returns a peer's flow-control state. A replica that takes over the id with other keys gets a fresh one. */
    private RemoteParty partyOf(int id) {
        Member member = requireNonNull(context.machines.get(id)).entry();
        Peer peer = peers.get(id);
        if (peer == null || !peer.member.hasKeysOf(member)) {
            peer = new Peer(member, flowControl.newPeer());
            peers.put(id, peer);
        }
        return peer.party;
    }

    /** Runs a task on the ordering thread, from the thread that reads clients. They may be the same thread. */
    private void handOver(Runnable task) {
        if (readsClientsApart) {
            ordering.execute(task);
        } else {
            task.run();
        }
    }

    /**
     * Closes a connection in the next step and not at once, because an eviction happens in the middle of another
     * connection's request for space.
     */
    private void drop(int other, long connection) {
        context.world.schedule().afterMicros(0, () -> context.network.close(self, other, connection));
    }
}
