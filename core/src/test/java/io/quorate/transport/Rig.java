package io.quorate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.chain.HeapShares;
import io.quorate.codec.Encodable;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.flow.FlowLimits;
import io.quorate.host.Caller;
import io.quorate.identity.ClientAuthority;
import io.quorate.identity.Identity;
import io.quorate.identity.Issuer;
import io.quorate.identity.Issuers;
import io.quorate.message.Message;
import io.quorate.scratch.FreePorts;
import io.quorate.settings.Address;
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
final class Rig implements AutoCloseable {
    static final int MAX_REQUEST_BYTES = 16 << 20;
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    record Link(int replica, boolean up) {}

    record Heard(Object from, Message message) {}

    record Left(Caller caller) {}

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
        public void onClientConnected(Caller caller) {
            events.add(caller);
        }

        @Override
        public void onClientMessage(Caller caller, Message message) {
            events.add(new Heard(caller, message));
        }

        @Override
        public void onClientClosed(Caller caller) {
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
        public void onSetback(int replica, Setback setback) {
            if (replica == 0) {
                events.add(setback);
            }
        }
    }

    final Map<Integer, Address> addresses = new HashMap<>();
    final Issuer issuer;
    private final Platform platform;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    /** Kept reachable, since the JDK closes a TLS socket when it is collected. */
    private final List<Socket> secured = new ArrayList<>();

    Rig(Platform platform) {
        this(platform, LOOPBACK.getHostAddress());
    }

    Rig(Platform platform, String host) {
        this.platform = platform;
        while (addresses.size() < 3) {
            addresses.put(addresses.size(), new Address(host, FreePorts.next()));
        }
        issuer = Issuers.of(FaultModel.CRASH, addresses);
    }

    ReplicaTransport replica(int id, Ear ear) {
        return replica(id, ear, platform, 4096L << 20);
    }

    ReplicaTransport replica(int id, Ear ear, Platform own, long heapBytes) {
        FlowLimits limits = FlowLimits.ofReplica(new HeapShares(heapBytes), MAX_REQUEST_BYTES);
        Identity identity = issuer.replica(id);
        ReplicaTransport transport =
                new ReplicaTransport(own, identity, id, new ClientAuthority(identity.genesis()), limits, ear);
        opened.push(transport);
        transport.bind(
                new Address(LOOPBACK.getHostAddress(), addresses.get(id).port()), identity.member(new Ed25519Scheme()));
        transport
                .loop()
                .execute(() -> transport.link(identity.view().members().stream()
                        .filter(peer -> peer.id() != id)
                        .toList()));
        transport.open();
        return transport;
    }

    ClientTransport client(Identity identity, Ear ear) {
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
    Socket secured(Identity identity) throws IOException, GeneralSecurityException {
        SSLContext tls = SSLContext.getInstance("TLSv1.3");
        Trust trust = new Trust(() -> new ClientAuthority(issuer.authority().genesis()));
        tls.init(new KeyManager[] {new OwnKey(identity)}, new TrustManager[] {trust}, null);
        Socket socket = tls.getSocketFactory().createSocket(plain(), null, 0, true);
        secured.add(socket);
        return socket;
    }

    Socket greeted(Identity identity, Hello.Purpose purpose) throws IOException, GeneralSecurityException {
        Socket socket = secured(identity);
        write(socket, new Hello(issuer.authority().genesis().id(), purpose));
        return socket;
    }

    static void write(Socket socket, Encodable content) throws IOException {
        Encodable frame = sink -> sink.putBytes(content.toBytes());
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
