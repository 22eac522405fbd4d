package io.quorate.transport;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.quorate.ConfigurationException;
import io.quorate.chain.HeapShares;
import io.quorate.flow.FlowLimits;
import io.quorate.flow.Party;
import io.quorate.flow.Traffic;
import io.quorate.host.Caller;
import io.quorate.host.Network;
import io.quorate.host.Probe;
import io.quorate.identity.ClientAuthority;
import io.quorate.identity.Identity;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.settings.Address;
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
public final class ReplicaTransport implements Network, AutoCloseable {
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
         * A frame was not a valid message. The sender is a replica's id, or {@link Probe#CLIENTS}. This may be called
         * on any thread.
         */
        default void onMalformed(int sender) {}

        /** The ordering connection to a peer has come up or gone down. The bulk connection is not reported. */
        void onPeerLink(int replica, boolean up);

        /** Receives a message from a party that has a certificate of this cluster, but need not be in the view. */
        default void onIntroduction(Message message, Consumer<Message> reply) {}

        void onClientConnected(Caller caller);

        /**
         * Sees a client's message on the spare loop that has read it, before the ordering loop does. Once it returns
         * false, it is not called again for that connection.
         */
        default boolean prepare(Caller caller, Message message) {
            return false;
        }

        void onClientMessage(Caller caller, Message message);

        void onClientClosed(Caller caller);
    }

    private final int self;

    private final Listener listener;
    private final Station station;
    private final Acceptor acceptor;
    private final Descriptors.Claim descriptors;
    private final Introductions introductions;
    private final FrameWriter writer;

    private final Map<Long, Connection> clients = new ConcurrentHashMap<>();
    private final AtomicLong nextCaller = new AtomicLong();
    private volatile Map<Integer, Link> ordering = Map.of();
    private volatile Map<Integer, Link> bulk = Map.of();

    /** If the descriptors allow fewer clients than this, that is logged. Only the acceptor's loop uses it. */
    private int notableClients;

    /** With the limits that suit this JVM's heap. */
    public ReplicaTransport(
            Platform platform,
            Identity identity,
            int self,
            ClientAuthority authority,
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
            Platform platform,
            Identity identity,
            int self,
            ClientAuthority authority,
            FlowLimits limits,
            Listener listener) {
        this.self = self;
        this.listener = listener;
        String name = "quorate-replica-" + self;
        Trust trust = new Trust(() -> authority);
        Tls accepting = Tls.accepting(platform, identity, trust);
        station = new Station(platform, identity, trust, limits, name, false);
        acceptor = new Acceptor(station, accepting, name, limits.handshakes(), this::admit);
        descriptors = new Descriptors.Claim(
                acceptor.loop(),
                DESCRIPTOR_WEIGHT,
                () -> DISK_DESCRIPTORS + PEER_DESCRIPTORS * ordering.size(),
                acceptor.port()::connections,
                this::onDescriptors);
        introductions = new Introductions(station, listener::onIntroduction);
        writer = new FrameWriter(station.home());
    }

    /**
     * Binds the port, in place of any earlier one. No connection is accepted until {@link #open}. It blocks, so it must
     * not be called on the loop.
     *
     * @throws ConfigurationException if the address cannot be bound
     */
    public void bind(Address address, Member advertised) {
        Address bound = acceptor.port().bind(address, "listen");
        LOG.info(
                "Replica {} listens on {} with {}, and is advertised as {}",
                self,
                bound,
                station.platform(),
                new Address(advertised.host(), advertised.port()));
        Descriptors.OF_PROCESS.add(descriptors);
    }

    /** Starts accepting, after whatever is queued on the loop. */
    public void open() {
        station.home().execute(() -> {
            // By now the files are open and the peers are known, and both change what is left for the port.
            Descriptors.OF_PROCESS.review();
            acceptor.loop().execute(() -> {
                notableClients = station.flow().limits().clients();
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
        station.flow().limitConnections(mostClients, visitors);
        acceptor.port().limit(share + 2 * ordering.size());
        if (mostClients < notableClients) {
            notableClients = mostClients * 3 / 4;
            LOG.info("Replica {} has descriptors for about {} clients. Raise `ulimit -n` for more.", self, mostClients);
        }
    }

    @Override
    public void link(List<Member> peers) {
        station.trust().pin(peers);
        station.flow().expectPeers(peers.size());
        ordering = Link.renewed(
                ordering, peers, peer -> newLink(peer, station.flow().newPeer(), Hello.Purpose.ORDERING));
        // A peer's two connections are charged and paused as one, and a new key starts afresh.
        bulk = Link.renewed(
                bulk,
                peers,
                peer -> newLink(peer, requireNonNull(ordering.get(peer.id())).party(), Hello.Purpose.BULK));
    }

    @Override
    public void introduce(int replica, Message message) {
        Link link = ordering.get(replica);
        if (link != null) {
            introductions.dial(link.member(), message);
        }
    }

    /** The event loop on which messages are delivered and ordering runs. */
    public Loop loop() {
        return station.home();
    }

    @Override
    public void send(int replica, Message message) {
        writer.send(connection(Traffic.betweenReplicas(message) == Traffic.BULK ? bulk : ordering, replica), message);
    }

    private static @Nullable Connection connection(Map<Integer, Link> links, int replica) {
        Link link = links.get(replica);
        return link == null ? null : link.current();
    }

    @Override
    public void broadcast(PeerMessage message) {
        Link.broadcast(ordering.values(), message);
    }

    @Override
    public void reply(Caller caller, Message message) {
        writer.send(clients.get(caller.connection()), message);
    }

    @Override
    public void pause(int replica, long millis) {
        Link link = ordering.get(replica);
        if (link != null) {
            link.party().pause(Loop.nowMillis(), millis);
        }
    }

    @Override
    public void pause(Caller caller, long millis) {
        station.flow().client(caller.identity(), caller.key()).pause(Loop.nowMillis(), millis);
    }

    @Override
    public void close() {
        station.beginClosing();
        Descriptors.OF_PROCESS.remove(descriptors);
        acceptor.close();
        station.close();
    }

    private Terms termsFor(Hello.Purpose purpose) {
        Traffic incoming = switch (purpose) {
            case ORDERING -> Traffic.ORDERING;
            case BULK -> Traffic.BULK;
            case CLIENT -> Traffic.REQUESTS;
            case INTRODUCTION -> Traffic.INTRODUCTION;
        };
        return Terms.of(station.platform(), incoming, station.flow().limits().frameBytes());
    }

    private Link newLink(Member peer, Party party, Hello.Purpose purpose) {
        Link link = new Link(peer, party, peer.id() < self, new PeerEvents(purpose == Hello.Purpose.ORDERING));
        link.dial(station, purpose, termsFor(purpose), setback -> {});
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
        var timer = station.home().events().schedule(close, left.toMillis() + 1, TimeUnit.MILLISECONDS);
        var unused = channel.closeFuture().addListener(closed -> timer.cancel(false));
    }

    private Connection admit(Channel channel, Loop loop, Hello.Purpose purpose, X509Certificate peer)
            throws CertificateException {
        if (purpose == Hello.Purpose.INTRODUCTION) {
            Party party = station.flow().client(station.trust().visitorOf(peer), Identity.linkKey(peer));
            chargeHandshake(party);
            return introductions.admit(channel, loop, peer, party);
        }
        if (purpose == Hello.Purpose.CLIENT) {
            Caller caller =
                    new Caller(nextCaller.incrementAndGet(), station.trust().clientOf(peer), Identity.linkKey(peer));
            Party party = station.flow().client(caller.identity(), caller.key());
            chargeHandshake(party);
            Reservation reservation = Reservation.among("clients", party::openAsClient);
            closeAtExpiry(channel, peer);
            String name = "client " + caller.identity() + " at " + channel.remoteAddress();
            return new Connection(
                    channel, loop, station.home(), termsFor(purpose), reservation, new ClientLink(caller), name);
        }
        int replica = station.trust().replicaOf(peer);
        Link link = (purpose == Hello.Purpose.BULK ? bulk : ordering).get(replica);
        // The view may be changing on another loop, so the key is compared with the link's own.
        if (link == null || !link.member().linkKey().equals(Identity.linkKey(peer))) {
            throw new Refusal("replica " + replica + " is not a peer of replica " + self);
        }
        chargeHandshake(link.party());
        link.claim(false);
        return new Connection(
                channel,
                loop,
                station.home(),
                termsFor(purpose),
                Reservation.of(link.party()),
                link,
                "replica " + replica);
    }

    private static void chargeHandshake(Party party) throws Refusal {
        if (!party.tryHandshake(Loop.nowMillis())) {
            throw new Refusal("its identity opens connections faster than the limit allows");
        }
    }

    private final class PeerEvents implements Link.Listener {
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
            if (orders && !station.isClosing()) {
                LOG.info("Replica {}'s link with replica {} is {}", self, replica, up ? "up" : "down");
                listener.onPeerLink(replica, up);
            }
        }
    }

    private final class ClientLink implements Endpoint {
        private final Caller caller;

        /** Confined to the connection's own loop. */
        private boolean prepares = true;

        ClientLink(Caller caller) {
            this.caller = caller;
        }

        @Override
        public void onMalformed() {
            listener.onMalformed(Probe.CLIENTS);
        }

        @Override
        public void onOpen(Connection connection) {
            clients.put(caller.connection(), connection);
            listener.onClientConnected(caller);
        }

        @Override
        public void prepare(Message message) {
            prepares = prepares && listener.prepare(caller, message);
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            listener.onClientMessage(caller, message);
        }

        @Override
        public void onClosed(Connection connection) {
            clients.remove(caller.connection());
            listener.onClientClosed(caller);
        }
    }
}
