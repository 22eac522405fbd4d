package io.quorate.transport;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.quorate.ConfigurationException;
import io.quorate.host.Caller;
import io.quorate.host.Network;
import io.quorate.host.Probe;
import io.quorate.identity.ClientAuthority;
import io.quorate.identity.Identity;
import io.quorate.membership.Member;
import io.quorate.message.Frames;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.settings.Address;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A replica's connections: two to each peer, dialled by the one with the higher id, and one from each client. */
public final class ReplicaTransport implements Network, AutoCloseable {
    static final int CLIENTS = 8192;

    private static final Logger LOG = LoggerFactory.getLogger(ReplicaTransport.class);

    /** Hears what arrives, on the {@link #loop}. */
    public interface Listener {
        void onPeerMessage(int replica, Message message);

        /** A replica, or one of {@link Probe#CLIENTS}, has sent what is no message. From any thread. */
        default void onMalformed(int sender) {}

        /** Tells of the connection that orders, and not the one for bulk. */
        void onPeerLink(int replica, boolean up);

        /** From a party that has a certificate of the cluster's, and need not be in the view. */
        default void onIntroduction(Message message, Consumer<Message> reply) {}

        void onClientConnected(Caller caller);

        /** The exception: sees a client's messages first, on the spare loop that reads them, until it returns false. */
        default boolean prepare(Caller caller, Message message) {
            return false;
        }

        void onClientMessage(Caller caller, Message message);

        void onClientClosed(Caller caller);
    }

    private final int self;

    private final Listener listener;
    private final Station station;
    private final Tls accepting;
    private final Introductions introductions;
    private final FrameWriter writer;
    private final Terms peerTerms;
    private final Terms clientTerms;

    private final Map<Long, Connection> clients = new ConcurrentHashMap<>();
    private final Map<String, Terms> identityTerms = new ConcurrentHashMap<>();
    private final Seats seats = new Seats(CLIENTS);
    private final AtomicLong nextCaller = new AtomicLong();
    private volatile Map<Integer, Link> ordering = Map.of();
    private volatile Map<Integer, Link> bulk = Map.of();
    private volatile @Nullable Acceptor acceptor;

    public ReplicaTransport(
            Platform platform,
            Identity identity,
            int self,
            ClientAuthority authority,
            int maxRequestBytes,
            Listener listener) {
        this.self = self;

        this.listener = listener;
        Trust trust = new Trust(() -> authority);
        accepting = Tls.accepting(platform, identity, trust);
        station = new Station(platform, identity, trust, "quorate-replica-" + self, false);
        introductions = new Introductions(station, listener::onIntroduction);
        writer = new FrameWriter(station.home());
        peerTerms = Terms.betweenReplicas(platform, maxRequestBytes);
        clientTerms = Terms.towardsClients(platform, maxRequestBytes);
    }

    /**
     * Takes the port, in place of any that it had. Nothing is heard on it until {@link #open}. Not for the loop.
     *
     * @throws ConfigurationException if it cannot be had
     */
    public void bind(Address address, Member advertised) {
        Acceptor old = acceptor;
        Acceptor fresh = new Acceptor(station, accepting, this::admit);
        try {
            Address bound = fresh.bind(address);
            LOG.info(
                    "Replica {} listens on {} with {}, and is advertised as {}",
                    self,
                    bound,
                    station.platform(),
                    new Address(advertised.host(), advertised.port()));
        } catch (ConfigurationException e) {
            fresh.close();
            throw e;
        }
        acceptor = fresh;
        if (old != null) {
            old.close();
        }
    }

    /** Starts accepting, after whatever is queued on the loop. */
    public void open() {
        station.home().execute(requireNonNull(acceptor)::open);
    }

    @Override
    public void link(List<Member> peers) {
        station.trust().pin(peers);
        ordering = Link.renewed(ordering, peers, peer -> newLink(peer, Hello.Purpose.ORDERING));
        bulk = Link.renewed(bulk, peers, peer -> newLink(peer, Hello.Purpose.BULK));
    }

    @Override
    public void introduce(int replica, Message message) {
        Link link = ordering.get(replica);
        if (link != null) {
            introductions.dial(link.member(), message);
        }
    }

    /** The ordering lane. */
    public Loop loop() {
        return station.home();
    }

    @Override
    public void send(int replica, Message message) {
        writer.send(connection(message instanceof TransferMessage ? bulk : ordering, replica), message);
    }

    private static @Nullable Connection connection(Map<Integer, Link> links, int replica) {
        Link link = links.get(replica);
        return link == null ? null : link.current();
    }

    @Override
    public void broadcast(PeerMessage message) {
        ByteBuf frame = FrameWriter.frame(Frames.of(message));
        for (Link link : ordering.values()) {
            Connection connection = link.current();
            if (connection != null) {
                connection.send(frame.retainedSlice());
            }
        }
        frame.release();
    }

    @Override
    public void reply(Caller caller, Message message) {
        writer.send(clients.get(caller.connection()), message);
    }

    @Override
    public void pause(int replica, long millis) {
        pause(connection(ordering, replica), millis);
    }

    @Override
    public void pause(Caller caller, long millis) {
        pause(clients.get(caller.connection()), millis);
    }

    private static void pause(@Nullable Connection connection, long millis) {
        if (connection != null) {
            connection.pause(millis);
        }
    }

    @Override
    public void close() {
        station.close();
        accepting.close();
    }

    private Link newLink(Member peer, Hello.Purpose purpose) {
        Link link = new Link(peer, new PeerEvents(purpose == Hello.Purpose.ORDERING));
        if (peer.id() < self) {
            link.dial(station, purpose, peerTerms, setback -> {});
        }
        return link;
    }

    private Connection admit(Channel channel, Loop loop, Hello.Purpose purpose, X509Certificate peer)
            throws CertificateException {
        if (purpose == Hello.Purpose.INTRODUCTION) {
            return introductions.admit(channel, loop, peer);
        }
        if (purpose == Hello.Purpose.CLIENT) {
            Caller caller =
                    new Caller(nextCaller.incrementAndGet(), station.trust().clientOf(peer), Identity.linkKey(peer));
            if (!seats.hasRoomFor(caller.identity())) {
                throw new Refusal("the limit of " + CLIENTS + " clients is reached");
            }
            String name = "client " + caller.identity() + " at " + channel.remoteAddress();
            return new Connection(
                    channel,
                    loop,
                    station.home(),
                    identityTerms.computeIfAbsent(caller.identity(), identity -> clientTerms.forIdentity()),
                    new ClientLink(caller),
                    name);
        }
        int replica = station.trust().replicaOf(peer);
        Link link = (purpose == Hello.Purpose.BULK ? bulk : ordering).get(replica);
        // The view may be changing on another loop, so the key is compared with the link's own.
        if (replica <= self || link == null || !link.member().linkKey().equals(Identity.linkKey(peer))) {
            throw new Refusal("replica " + replica + " is not to dial replica " + self);
        }
        return new Connection(channel, loop, station.home(), peerTerms, link, "replica " + replica);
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
            Caller unseated = seats.take(caller);
            if (unseated != null) {
                var unused = requireNonNull(clients.get(unseated.connection())).close();
            }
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
            seats.leave(caller);
            clients.remove(caller.connection());
            listener.onClientClosed(caller);
        }
    }
}
