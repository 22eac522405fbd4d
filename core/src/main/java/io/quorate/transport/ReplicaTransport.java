package io.quorate.transport;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.quorate.crypto.Digest;
import io.quorate.host.Caller;
import io.quorate.host.Network;
import io.quorate.identity.ClientAuthority;
import io.quorate.identity.Identity;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Frames;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.settings.Address;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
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

        /** Tells of the connection that orders, and not the one for bulk. */
        void onPeerLink(int replica, boolean up);

        void onClientConnected(Caller caller);

        void onClientMessage(Caller caller, Message message);

        void onClientClosed(Caller caller);
    }

    private final int self;
    private final View view;
    private final Listener listener;
    private final Station station;
    private final Tls accepting;
    private final Acceptor acceptor;
    private final FrameWriter writer;
    private final Terms peerTerms;
    private final Terms clientTerms;
    private final Map<Integer, PeerLink> ordering = new TreeMap<>();
    private final Map<Integer, PeerLink> bulk = new TreeMap<>();
    private final Map<Long, Connection> clients = new ConcurrentHashMap<>();
    private final Map<String, Terms> identityTerms = new ConcurrentHashMap<>();
    private final Seats seats = new Seats(CLIENTS);
    private final AtomicLong nextCaller = new AtomicLong();

    public ReplicaTransport(
            Platform platform,
            Identity identity,
            int self,
            ClientAuthority authority,
            int maxRequestBytes,
            Listener listener) {
        this.self = self;
        this.view = identity.genesis().view();
        this.listener = listener;
        Trust trust = new Trust(view, authority::clientOf);
        accepting = Tls.accepting(platform, identity, trust);
        station = new Station(platform, identity, trust, "quorate-replica-" + self, false);
        acceptor = new Acceptor(station, accepting, this::admit);
        writer = new FrameWriter(station.home());
        peerTerms = Terms.betweenReplicas(platform, maxRequestBytes);
        clientTerms = Terms.towardsClients(platform, maxRequestBytes);
        for (int id : view.ids()) {
            if (id != self) {
                ordering.put(id, new PeerLink(id, true));
                bulk.put(id, new PeerLink(id, false));
            }
        }
    }

    /**
     * Takes the port. Nothing is heard until {@link #open}.
     *
     * @throws ConfigurationException if it cannot be had
     */
    public void bind(Address address) {
        Address bound = acceptor.bind(address);
        Member member = requireNonNull(view.member(self));
        LOG.info(
                "Replica {} listens on {} with {}, and is advertised as {}",
                self,
                bound,
                station.platform(),
                new Address(member.host(), member.port()));
    }

    /** Starts accepting and dialling, after whatever is queued on the loop. */
    public void open() {
        station.home().execute(() -> {
            acceptor.open();
            for (Member peer : view.members()) {
                if (peer.id() < self) {
                    dial(peer, Hello.Purpose.ORDERING);
                    dial(peer, Hello.Purpose.BULK);
                }
            }
        });
    }

    /** The ordering lane. */
    public Loop loop() {
        return station.home();
    }

    @Override
    public void send(int replica, Message message) {
        PeerLink link = (message instanceof TransferMessage ? bulk : ordering).get(replica);
        if (link != null) {
            writer.send(link.current, message);
        }
    }

    @Override
    public void broadcast(PeerMessage message) {
        ByteBuf frame = FrameWriter.frame(Frames.of(message));
        for (PeerLink link : ordering.values()) {
            Connection connection = link.current;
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
        pause(link(replica, Hello.Purpose.ORDERING).current, millis);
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

    private void dial(Member peer, Hello.Purpose purpose) {
        new Dialer(station, peer, purpose, peerTerms, link(peer.id(), purpose), setback -> {}).dial();
    }

    private PeerLink link(int replica, Hello.Purpose purpose) {
        return requireNonNull((purpose == Hello.Purpose.BULK ? bulk : ordering).get(replica));
    }

    private Connection admit(Channel channel, Loop loop, Hello.Purpose purpose, X509Certificate peer)
            throws CertificateException {
        if (purpose == Hello.Purpose.CLIENT) {
            Caller caller = new Caller(
                    nextCaller.incrementAndGet(), station.trust().clientOf(peer), Digest.of(peer.getEncoded()));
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
        if (replica <= self) {
            throw new Refusal("replica " + replica + " is not to dial replica " + self);
        }
        return new Connection(channel, loop, station.home(), peerTerms, link(replica, purpose), "replica " + replica);
    }

    private final class PeerLink implements Endpoint {
        private final int replica;
        private final boolean orders;
        private volatile @Nullable Connection current;

        PeerLink(int replica, boolean orders) {
            this.replica = replica;
            this.orders = orders;
        }

        @Override
        public void onOpen(Connection connection) {
            // A peer dials again only when it has given the old connection up, which this end may not have noticed.
            Connection old = current;
            if (old != null) {
                onClosed(old);
                var unused = old.close();
            }
            current = connection;
            announce(true);
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            if (connection == current) {
                listener.onPeerMessage(replica, message);
            }
        }

        @Override
        public void onClosed(Connection connection) {
            if (connection == current) {
                current = null;
                announce(false);
            }
        }

        private void announce(boolean up) {
            if (orders && !station.isClosing()) {
                LOG.info("Replica {}'s link with replica {} is {}", self, replica, up ? "up" : "down");
                listener.onPeerLink(replica, up);
            }
        }
    }

    private final class ClientLink implements Endpoint {
        private final Caller caller;

        ClientLink(Caller caller) {
            this.caller = caller;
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
