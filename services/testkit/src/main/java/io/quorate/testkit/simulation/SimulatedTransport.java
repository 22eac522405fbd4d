package io.quorate.testkit.simulation;

import static java.util.Objects.requireNonNull;

import io.quorate.flow.Buffers;
import io.quorate.flow.Flow;
import io.quorate.flow.FlowLimits;
import io.quorate.flow.Party;
import io.quorate.flow.Traffic;
import io.quorate.host.Caller;
import io.quorate.host.Host;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.node.ReplicaNode;
import io.quorate.testkit.simulation.world.Cost;
import io.quorate.testkit.simulation.world.SimulatedLane;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A replica's end of its simulated connections. Like the real transport, it asks the production {@link Flow} for buffer
 * space and for pauses, so the simulator exercises the real limits on what one party may queue.
 */
final class SimulatedTransport {
    /** A frame that fits one TLS record arrives whole, so it needs no buffer space while it arrives. */
    private static final int WHOLE_FRAME_BYTES = 16 * 1024;

    /** A flooding party waits while this many of its messages are unhandled, as TCP's flow control would make it. */
    private static final int UNHANDLED_MESSAGES = 16;

    private record Peer(Member member, Party party) {}

    /** The one connection with a client, or the two connections with a peer, of which one carries bulk transfers. */
    private static final class Link {
        final long connection;
        final Buffers buffers;
        final Buffers bulk;
        final @Nullable Caller caller;
        int unhandled;
        boolean preparing = true;
        boolean inMidFrame;

        Link(long connection, Buffers buffers, Buffers bulk, @Nullable Caller caller) {
            this.connection = connection;
            this.buffers = buffers;
            this.bulk = bulk;
            this.caller = caller;
        }

        Buffers buffersFor(Message message) {
            return Traffic.betweenReplicas(message) == Traffic.BULK ? bulk : buffers;
        }
    }

    private final Stage stage;
    private final int self;
    private final ReplicaNode node;
    private final Flow flow;
    private final SimulatedLane ordering;
    private final boolean readsClientsApart;
    private final Inbox fromPeers;
    private final Inbox fromClients;
    private final Map<Integer, Link> links = new HashMap<>();
    private final Map<Long, Integer> clients = new HashMap<>();
    private final Map<Integer, Peer> peers = new HashMap<>();

    /**
     * Makes a transport without connections.
     *
     * @param reading the simulated thread that reads from clients, which may be the ordering thread
     */
    SimulatedTransport(Stage stage, Host host, ReplicaNode node, SimulatedLane ordering, SimulatedLane reading) {
        this.stage = stage;
        this.node = node;
        this.ordering = ordering;
        self = host.self();
        flow = new Flow(FlowLimits.ofReplica(host.settings()));
        readsClientsApart = !reading.equals(ordering);
        fromPeers = new Inbox(stage.world.schedule(), ordering);
        fromClients = new Inbox(stage.world.schedule(), reading);
    }

    void expectPeers(int count) {
        flow.expectPeers(count);
    }

    void onOpened(int other, long connection) {
        Runnable onEvicted = () -> drop(other, connection);
        if (other >= 0) {
            Party party = partyOf(other);
            links.put(other, new Link(connection, party.open(onEvicted), party.open(onEvicted), null));
            fromPeers.onLink(party, connection, () -> node.onPeerLink(other, true));
            return;
        }
        Caller caller = new Caller(connection, stage.identity(other), stage.key(other));
        Party party = partyOf(caller);
        Buffers buffers = party.tryHandshake(stage.world.schedule().millis()) ? party.openAsClient(onEvicted) : null;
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
        Caller caller = link.caller;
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
            stage.world.spend(Cost.RECEIVE, bytes);
            read(sender, link, message);
        });
    }

    private void read(int sender, Link link, Message message) {
        Caller caller = link.caller;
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
    void onPartialFrame(int sender, int bytes) {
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
        Buffers buffers = link == null ? null : link.buffersFor(message);
        return buffers != null && buffers.trySend(bytes) ? () -> buffers.onSent(bytes) : null;
    }

    boolean keepsUpWith(int sender) {
        Link link = links.get(sender);
        return link != null && link.unhandled < UNHANDLED_MESSAGES;
    }

    /** The client's address, if the connection is still open. */
    @Nullable
    Integer addressOf(Caller caller) {
        return clients.get(caller.connection());
    }

    void pause(int peer, long millis) {
        if (stage.machines.containsKey(peer)) {
            partyOf(peer).pause(stage.world.schedule().millis(), millis);
        }
    }

    void pause(Caller caller, long millis) {
        partyOf(caller).pause(stage.world.schedule().millis(), millis);
    }

    private Party partyOf(Caller caller) {
        return flow.client(caller.identity(), caller.key());
    }

    /** Returns a peer's flow-control state. A replica that takes over the id with other keys gets a fresh one. */
    private Party partyOf(int id) {
        Member member = requireNonNull(stage.machines.get(id)).entry();
        Peer peer = peers.get(id);
        if (peer == null || !peer.member.hasKeysOf(member)) {
            peer = new Peer(member, flow.newPeer());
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
        stage.world.schedule().afterMicros(0, () -> stage.wires.close(self, other, connection));
    }
}
