package io.quorate.transport;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.quorate.ConfigurationException;
import io.quorate.flowcontrol.FlowLimits;
import io.quorate.flowcontrol.RemoteParty;
import io.quorate.flowcontrol.TrafficKind;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.MetricsProbe;
import io.quorate.host.ReplicaNetwork;
import io.quorate.identity.CertificateVerifier;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.settings.NetworkAddress;
import io.quorate.transport.connection.ConnectionListener;
import io.quorate.transport.connection.ConnectionReservation;
import io.quorate.transport.connection.ConnectionRules;
import io.quorate.transport.connection.FrameWriter;
import io.quorate.transport.connection.FramedConnection;
import io.quorate.transport.handshake.HelloFrame;
import io.quorate.transport.socket.FileDescriptorBudget;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.socket.NetworkPlatform;
import io.quorate.transport.tls.ClusterTrustManager;
import io.quorate.transport.tls.ConnectionRefusal;
import io.quorate.transport.tls.TlsContext;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's network: its listening port, two connections to each peer, and one from each client.
 *
 * <p>One connection to a peer carries ordering and the other bulk transfers, so that a large transfer never delays a
 * vote. Both peers dial, so a link comes up as long as either can reach the other.
 */
public final class ReplicaTransport implements ReplicaNetwork, AutoCloseable {
    /**
     * File descriptors kept free for the files that the log, a checkpoint and a transfer may open between two counts.
     */
    private static final int DISK_DESCRIPTORS = 32;

    /**
     * File descriptors kept free for each peer: two connections and an introduction, each of which both ends may be
     * opening at once.
     */
    private static final int PEER_DESCRIPTORS = 6;

    /** This port's share of the file descriptors, where the HTTP server's port has a weight of 1. */
    private static final int DESCRIPTOR_WEIGHT = 7;

    private static final Logger LOG = LoggerFactory.getLogger(ReplicaTransport.class);

    /** Receives messages and changes of the connections, on the {@link #loop} unless a method says otherwise. */
    public interface Listener {
        void onPeerMessage(int replica, Message message);

        /**
         * A frame was not a valid message. The sender is a replica's id, or {@link MetricsProbe#CLIENTS}. This may be called
         * on any thread.
         */
        default void onMalformed(int sender) {}

        /** The ordering connection to a peer has come up or gone down. The bulk connection is not reported. */
        void onPeerLink(int replica, boolean up);

        /** Receives a message from a party that has a certificate of this cluster, but need not be in the view. */
        default void onIntroduction(Message message, Consumer<Message> reply) {}

        void onClientConnected(ClientConnectionId caller);

        /**
         * Sees a client's message on the spare loop that has read it, before the ordering loop does. Once it returns
         * false, it is not called again for that connection.
         */
        default boolean prepare(ClientConnectionId caller, Message message) {
            return false;
        }

        void onClientMessage(ClientConnectionId caller, Message message);

        void onClientClosed(ClientConnectionId caller);
    }

    private final int self;

    private final Listener listener;
    private final EventLoopsAndPools resources;
    private final ConnectionAcceptor acceptor;
    private final FileDescriptorBudget.Claim descriptors;
    private final IntroductionConnections introductions;
    private final FrameWriter writer;

    private final Map<Long, FramedConnection> clients = new ConcurrentHashMap<>();
    private final AtomicLong nextCaller = new AtomicLong();
    private volatile Map<Integer, ReplicaLink> ordering = Map.of();
    private volatile Map<Integer, ReplicaLink> bulk = Map.of();

    /** If the descriptors allow fewer clients than this, that is logged. Only the acceptor's loop uses it. */
    private int notableClients;

    /** With the limits that suit this JVM's heap. */
    public ReplicaTransport(
            NetworkPlatform platform,
            PartyIdentity identity,
            int self,
            CertificateVerifier authority,
            int maxRequestBytes,
            Listener listener) {
        this(
                platform,
                identity,
                self,
                authority,
                FlowLimits.ofReplica(new HeapShares(Runtime.getRuntime().maxMemory()), maxRequestBytes),
                listener);
    }

    public ReplicaTransport(
            NetworkPlatform platform,
            PartyIdentity identity,
            int self,
            CertificateVerifier authority,
            FlowLimits limits,
            Listener listener) {
        this.self = self;
        this.listener = listener;
        String name = "quorate-replica-" + self;
        ClusterTrustManager trust = new ClusterTrustManager(() -> authority);
        TlsContext accepting = TlsContext.accepting(platform, identity, trust);
        resources = new EventLoopsAndPools(platform, identity, trust, limits, name, false);
        acceptor = new ConnectionAcceptor(resources, accepting, name, limits.handshakes(), this::admit);
        descriptors = new FileDescriptorBudget.Claim(
                acceptor.loop(),
                DESCRIPTOR_WEIGHT,
                () -> DISK_DESCRIPTORS + PEER_DESCRIPTORS * ordering.size(),
                acceptor.port()::connections,
                this::onDescriptors);
        introductions = new IntroductionConnections(resources, listener::onIntroduction);
        writer = new FrameWriter(resources.homeLoop());
    }

    /**
     * Binds the port, in place of any earlier one. No connection is accepted until {@link #open}. It blocks, so it must
     * not be called on the loop.
     *
     * @throws ConfigurationException if the address cannot be bound
     */
    public void bind(NetworkAddress address, Member advertised) {
        NetworkAddress bound = acceptor.port().bind(address, "listen");
        LOG.info(
                "Replica {} listens on {} with {}, and is advertised as {}",
                self,
                bound,
                resources.platform(),
                new NetworkAddress(advertised.host(), advertised.port()));
        FileDescriptorBudget.OF_PROCESS.add(descriptors);
    }

    /** Starts accepting, after whatever is queued on the loop. */
    public void open() {
        resources.homeLoop().execute(() -> {
            // By now the files are open and the peers are known, and both change what is left for the port.
            FileDescriptorBudget.OF_PROCESS.review();
            acceptor.loop().execute(() -> {
                notableClients = resources.flowControl().limits().clients();
                acceptor.port().open();
            });
        });
    }

    /**
     * Divides the port's share of the descriptors between clients and introductions, and leaves an eighth for
     * handshakes. The peers' connections come out of the reserve instead.
     */
    private void onDescriptors(int share) {
        int visitors = Math.max(2, share / 16);
        int mostClients = share - visitors - Math.max(4, share / 8);
        resources.flowControl().limitConnections(mostClients, visitors);
        acceptor.port().limit(share + 2 * ordering.size());
        if (mostClients < notableClients) {
            notableClients = mostClients * 3 / 4;
            LOG.info("Replica {} has descriptors for about {} clients. Raise `ulimit -n` for more.", self, mostClients);
        }
    }

    @Override
    public void link(List<Member> peers) {
        resources.trust().pin(peers);
        resources.flowControl().expectPeers(peers.size());
        ordering = ReplicaLink.renewed(
                ordering, peers, peer -> newLink(peer, resources.flowControl().newPeer(), HelloFrame.Purpose.ORDERING));
        // A peer's two connections are charged and paused as one, and a new key starts afresh.
        bulk = ReplicaLink.renewed(
                bulk,
                peers,
                peer -> newLink(peer, requireNonNull(ordering.get(peer.id())).party(), HelloFrame.Purpose.BULK));
    }

    @Override
    public void introduce(int replica, Message message) {
        ReplicaLink link = ordering.get(replica);
        if (link != null) {
            introductions.dial(link.member(), message);
        }
    }

    /** The event loop on which messages are delivered and ordering runs. */
    public IoLoop loop() {
        return resources.homeLoop();
    }

    @Override
    public void send(int replica, Message message) {
        writer.send(
                connection(TrafficKind.betweenReplicas(message) == TrafficKind.BULK ? bulk : ordering, replica),
                message);
    }

    private static @Nullable FramedConnection connection(Map<Integer, ReplicaLink> links, int replica) {
        ReplicaLink link = links.get(replica);
        return link == null ? null : link.current();
    }

    @Override
    public void broadcast(PeerMessage message) {
        ReplicaLink.broadcast(ordering.values(), message);
    }

    @Override
    public void reply(ClientConnectionId caller, Message message) {
        writer.send(clients.get(caller.connection()), message);
    }

    @Override
    public void pause(int replica, long millis) {
        ReplicaLink link = ordering.get(replica);
        if (link != null) {
            link.party().pause(IoLoop.nowMillis(), millis);
        }
    }

    @Override
    public void pause(ClientConnectionId caller, long millis) {
        resources.flowControl().client(caller.identity(), caller.key()).pause(IoLoop.nowMillis(), millis);
    }

    @Override
    public void close() {
        resources.beginClosing();
        FileDescriptorBudget.OF_PROCESS.remove(descriptors);
        acceptor.close();
        resources.close();
    }

    private ConnectionRules rulesFor(HelloFrame.Purpose purpose) {
        TrafficKind incoming = switch (purpose) {
            case ORDERING -> TrafficKind.ORDERING;
            case BULK -> TrafficKind.BULK;
            case CLIENT -> TrafficKind.REQUESTS;
            case INTRODUCTION -> TrafficKind.INTRODUCTION;
        };
        return ConnectionRules.of(
                resources.platform(), incoming, resources.flowControl().limits().frameBytes());
    }

    private ReplicaLink newLink(Member peer, RemoteParty party, HelloFrame.Purpose purpose) {
        ReplicaLink link =
                new ReplicaLink(peer, party, peer.id() < self, new PeerEvents(purpose == HelloFrame.Purpose.ORDERING));
        link.dial(resources, purpose, rulesFor(purpose), connectFailure -> {});
        return link;
    }

    /**
     * Closes a client's connection when its certificate expires. Otherwise the client could go on for as long as it
     * stayed connected.
     */
    private void closeAtExpiry(Channel channel, X509Certificate client) {
        Duration left = Duration.between(Instant.now(), client.getNotAfter().toInstant());
        Runnable close = () -> {
            var unusedClosing = channel.close();
        };
        var timer = resources.homeLoop().events().schedule(close, left.toMillis() + 1, TimeUnit.MILLISECONDS);
        var unused = channel.closeFuture().addListener(closed -> timer.cancel(false));
    }

    private FramedConnection admit(Channel channel, IoLoop loop, HelloFrame.Purpose purpose, X509Certificate peer)
            throws CertificateException {
        if (purpose == HelloFrame.Purpose.INTRODUCTION) {
            RemoteParty party =
                    resources.flowControl().client(resources.trust().visitorOf(peer), PartyIdentity.linkKey(peer));
            chargeHandshake(party);
            return introductions.admit(channel, loop, peer, party);
        }
        if (purpose == HelloFrame.Purpose.CLIENT) {
            ClientConnectionId caller = new ClientConnectionId(
                    nextCaller.incrementAndGet(), resources.trust().clientOf(peer), PartyIdentity.linkKey(peer));
            RemoteParty party = resources.flowControl().client(caller.identity(), caller.key());
            chargeHandshake(party);
            ConnectionReservation reservation = ConnectionReservation.among("clients", party::openAsClient);
            closeAtExpiry(channel, peer);
            String name = "client " + caller.identity() + " at " + channel.remoteAddress();
            return new FramedConnection(
                    channel, loop, resources.homeLoop(), rulesFor(purpose), reservation, new ClientLink(caller), name);
        }
        int replica = resources.trust().replicaOf(peer);
        ReplicaLink link = (purpose == HelloFrame.Purpose.BULK ? bulk : ordering).get(replica);
        // The view may be changing on another loop, so the key is compared with the link's own.
        if (link == null || !link.member().linkKey().equals(PartyIdentity.linkKey(peer))) {
            throw new ConnectionRefusal("replica " + replica + " is not a peer of replica " + self);
        }
        chargeHandshake(link.party());
        link.claim(false);
        return new FramedConnection(
                channel,
                loop,
                resources.homeLoop(),
                rulesFor(purpose),
                ConnectionReservation.of(link.party()),
                link,
                "replica " + replica);
    }

    private static void chargeHandshake(RemoteParty party) throws ConnectionRefusal {
        if (!party.tryHandshake(IoLoop.nowMillis())) {
            throw new ConnectionRefusal("its identity opens connections faster than the limit allows");
        }
    }

    private final class PeerEvents implements ReplicaLink.Listener {
        private final boolean orders;

        PeerEvents(boolean orders) {
            this.orders = orders;
        }

        @Override
        public void onMessage(int replica, Message message) {
            listener.onPeerMessage(replica, message);
        }

        @Override
        public void onMalformed(int replica) {
            listener.onMalformed(replica);
        }

        @Override
        public void onLink(int replica, boolean up) {
            if (orders && !resources.isClosing()) {
                LOG.info("Replica {}'s link with replica {} is {}", self, replica, up ? "up" : "down");
                listener.onPeerLink(replica, up);
            }
        }
    }

    private final class ClientLink implements ConnectionListener {
        private final ClientConnectionId caller;

        /** Confined to the connection's own loop. */
        private boolean prepares = true;

        ClientLink(ClientConnectionId caller) {
            this.caller = caller;
        }

        @Override
        public void onMalformed() {
            listener.onMalformed(MetricsProbe.CLIENTS);
        }

        @Override
        public void onOpen(FramedConnection connection) {
            clients.put(caller.connection(), connection);
            listener.onClientConnected(caller);
        }

        @Override
        public void prepare(Message message) {
            prepares = prepares && listener.prepare(caller, message);
        }

        @Override
        public void onMessage(FramedConnection connection, Message message) {
            listener.onClientMessage(caller, message);
        }

        @Override
        public void onClosed(FramedConnection connection) {
            clients.remove(caller.connection());
            listener.onClientClosed(caller);
        }
    }
}
