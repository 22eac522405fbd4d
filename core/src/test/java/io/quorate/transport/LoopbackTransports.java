package io.quorate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.codec.Encodable;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.flowcontrol.FlowLimits;
import io.quorate.host.ClientConnectionId;
import io.quorate.identity.CertificateVerifier;
import io.quorate.identity.NewClusterKeys;
import io.quorate.identity.PartyIdentity;
import io.quorate.identity.TestClusterKeys;
import io.quorate.message.Message;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.scratch.FreePorts;
import io.quorate.settings.NetworkAddress;
import io.quorate.transport.handshake.HelloFrame;
import io.quorate.transport.socket.NetworkPlatform;
import io.quorate.transport.tls.ClusterTrustManager;
import io.quorate.transport.tls.SingleKeyManager;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** The transports of a three-replica cluster on loopback, with ears in place of nodes. */
final class LoopbackTransports implements AutoCloseable {
    static final int MAX_REQUEST_BYTES = 16 << 20;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    record Link(int replica, boolean up) {}

    record Heard(Object from, Message message) {}

    record Left(ClientConnectionId caller) {}

    /** Queues all that a transport reports. */
    static class Ear implements ReplicaTransport.Listener, ClientTransport.Listener {
        final List<Integer> malformed = new CopyOnWriteArrayList<>();

        @Override
        public void onIntroduction(Message message, Consumer<Message> reply) {
            reply.accept(message);
        }

        final BlockingQueue<Object> events = new LinkedBlockingQueue<>();

        /** Waits for the next event of this type, passing over others. */
        <T> T next(Class<T> type) throws InterruptedException {
            while (true) {
                Object event = events.poll(60, TimeUnit.SECONDS);
                assertThat(event).as("a " + type.getSimpleName()).isNotNull();
                if (type.isInstance(event)) {
                    return type.cast(event);
                }
            }
        }

        @Override
        public void onMalformed(int sender) {
            malformed.add(sender);
        }

        @Override
        public void onPeerMessage(int replica, Message message) {
            events.add(new Heard(replica, message));
        }

        @Override
        public void onPeerLink(int replica, boolean up) {
            events.add(new Link(replica, up));
        }

        @Override
        public void onClientConnected(ClientConnectionId caller) {
            events.add(caller);
        }

        @Override
        public void onClientMessage(ClientConnectionId caller, Message message) {
            events.add(new Heard(caller, message));
        }

        @Override
        public void onClientClosed(ClientConnectionId caller) {
            events.add(new Left(caller));
        }

        @Override
        public void onMessage(int replica, Message message) {
            onPeerMessage(replica, message);
        }

        @Override
        public void onLink(int replica, boolean up) {
            onPeerLink(replica, up);
        }

        @Override
        public void onConnectFailure(int replica, ConnectFailure connectFailure) {
            if (replica == 0) {
                events.add(connectFailure);
            }
        }
    }

    final Map<Integer, NetworkAddress> addresses = new HashMap<>();
    final NewClusterKeys clusterKeys;
    private final NetworkPlatform platform;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    /** Kept reachable, since the JDK closes a TLS socket when it is collected. */
    private final List<Socket> secured = new ArrayList<>();

    LoopbackTransports(NetworkPlatform platform) {
        this(platform, LOOPBACK.getHostAddress());
    }

    LoopbackTransports(NetworkPlatform platform, String host) {
        this.platform = platform;
        while (addresses.size() < 3) {
            addresses.put(addresses.size(), new NetworkAddress(host, FreePorts.next()));
        }
        clusterKeys = TestClusterKeys.of(FaultModel.CRASH, addresses);
    }

    ReplicaTransport replica(int id, Ear ear) {
        return replica(id, ear, platform, 4096L << 20);
    }

    ReplicaTransport replica(int id, Ear ear, NetworkPlatform own, long heapBytes) {
        FlowLimits limits = FlowLimits.ofReplica(new HeapShares(heapBytes), MAX_REQUEST_BYTES);
        PartyIdentity identity = clusterKeys.replica(id);
        ReplicaTransport transport =
                new ReplicaTransport(own, identity, id, new CertificateVerifier(identity.genesis()), limits, ear);
        opened.push(transport);
        transport.bind(
                new NetworkAddress(LOOPBACK.getHostAddress(), addresses.get(id).port()),
                identity.member(new Ed25519Scheme()));
        transport
                .loop()
                .execute(() -> transport.link(identity.view().members().stream()
                        .filter(peer -> peer.id() != id)
                        .toList()));
        transport.open();
        return transport;
    }

    ClientTransport client(PartyIdentity identity, Ear ear) {
        ClientTransport transport = new ClientTransport(platform, identity, MAX_REQUEST_BYTES, ear);
        opened.push(transport);
        transport.loop().execute(() -> transport.link(identity.view().members()));
        return transport;
    }

    /** A socket to replica 0 that has said nothing. */
    Socket plain() throws IOException {
        Socket socket = new Socket(LOOPBACK, addresses.get(0).port());
        opened.push(socket);
        socket.setSoTimeout(60_000);
        return socket;
    }

    /** A TLS socket to replica 0 that has said nothing. */
    Socket secured(PartyIdentity identity) throws IOException, GeneralSecurityException {
        SSLContext tls = SSLContext.getInstance("TLSv1.3");
        ClusterTrustManager trust = new ClusterTrustManager(
                () -> new CertificateVerifier(clusterKeys.authority().genesis()));
        tls.init(new KeyManager[] {new SingleKeyManager(identity)}, new TrustManager[] {trust}, null);
        Socket socket = tls.getSocketFactory().createSocket(plain(), null, 0, true);
        secured.add(socket);
        return socket;
    }

    Socket greeted(PartyIdentity identity, HelloFrame.Purpose purpose) throws IOException, GeneralSecurityException {
        Socket socket = secured(identity);
        write(socket, new HelloFrame(clusterKeys.authority().genesis().id(), purpose));
        return socket;
    }

    static void write(Socket socket, Encodable content) throws IOException {
        Encodable frame = writer -> writer.putBytes(content.toBytes());
        socket.getOutputStream().write(frame.toBytes());
    }

    @Override
    public void close() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
        secured.clear();
    }
}
