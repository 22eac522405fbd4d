package io.quorate.transport;

import io.quorate.flowcontrol.FlowLimits;
import io.quorate.flowcontrol.TrafficKind;
import io.quorate.identity.CertificateVerifier;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Member;
import io.quorate.message.Message;
import io.quorate.transport.connection.ConnectionRules;
import io.quorate.transport.connection.FrameWriter;
import io.quorate.transport.connection.FramedConnection;
import io.quorate.transport.handshake.HelloFrame;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.socket.NetworkPlatform;
import io.quorate.transport.tls.ClusterTrustManager;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Keeps a client connected to each replica, and dials again whenever a connection is lost. Every method but
 * {@link #close} must be called on its {@link #loop}.
 */
public final class ClientTransport implements AutoCloseable {
    /** Receives messages and changes of the connections, on the {@link #loop}. */
    public interface Listener extends ReplicaLink.Listener {
        @Override
        void onMessage(int replica, Message message);

        @Override
        void onLink(int replica, boolean up);

        /** An attempt to connect has failed. Another follows. */
        void onConnectFailure(int replica, ConnectFailure connectFailure);

        /** Receives an answer to {@link #introduce}, from whichever replica is now at that address. */
        default void onIntroduction(Message message, Consumer<Message> reply) {}
    }

    private final EventLoopsAndPools resources;
    private final FrameWriter writer;
    private final ConnectionRules rules;
    private final Listener listener;
    private final IntroductionConnections introductions;
    private Map<Integer, ReplicaLink> links = Map.of();

    public ClientTransport(NetworkPlatform platform, PartyIdentity identity, int maxRequestBytes, Listener listener) {
        this.listener = listener;
        ClusterTrustManager trust = new ClusterTrustManager(() -> new CertificateVerifier(identity.genesis()));
        FlowLimits limits = FlowLimits.ofClient(maxRequestBytes);
        resources = new EventLoopsAndPools(platform, identity, trust, limits, "quorate-client", true);
        writer = new FrameWriter(resources.homeLoop());
        rules = ConnectionRules.of(platform, TrafficKind.REPLIES, limits.frameBytes());
        introductions = new IntroductionConnections(resources, listener::onIntroduction);
    }

    public IoLoop loop() {
        return resources.homeLoop();
    }

    /** Connects to these replicas from now on, and drops the connections to any others. */
    public void link(List<Member> replicas) {
        resources.trust().pin(replicas);
        links = ReplicaLink.renewed(links, replicas, member -> {
            ReplicaLink link = new ReplicaLink(member, resources.flowControl().newPeer(), true, listener);
            link.dial(
                    resources,
                    HelloFrame.Purpose.CLIENT,
                    rules,
                    connectFailure -> listener.onConnectFailure(member.id(), connectFailure));
            return link;
        });
    }

    /** Dials the unconnected replicas now, without waiting for the pause between attempts. */
    public void redialNow() {
        links.values().forEach(ReplicaLink::redialNow);
    }

    /**
     * Sends a message over an introduction connection to the address of each unconnected replica, because a replica
     * with other keys may have taken its place.
     */
    public void introduce(Message message) {
        links.values().stream()
                .filter(link -> link.current() == null)
                .forEach(link -> introductions.dial(link.member(), message));
    }

    /** Sends a message, or drops it if the replica is not connected or its queue is full. */
    public void send(int replica, Message message) {
        ReplicaLink link = links.get(replica);
        if (link != null) {
            writer.send(link.current(), message);
        }
    }

    /**
     * Waits briefly for queued messages to be written, and then frees the sockets and threads. It must not be called on
     * the loop.
     */
    @Override
    public void close() {
        resources.beginClosing();
        CompletableFuture<Boolean> written = new CompletableFuture<>();
        // TLS gives up after its closing time, so this wait is short.
        if (resources.homeLoop().offer(() -> closeLinks(written))) {
            written.join();
        }
        resources.close();
    }

    private void closeLinks(CompletableFuture<Boolean> written) {
        AtomicInteger open = new AtomicInteger(1);
        Runnable onClosed = () -> {
            if (open.decrementAndGet() == 0) {
                written.complete(true);
            }
        };
        for (ReplicaLink link : links.values()) {
            FramedConnection connection = link.current();
            if (connection != null) {
                open.incrementAndGet();
                connection.close().addListener(closed -> onClosed.run());
            }
        }
        onClosed.run();
    }
}
