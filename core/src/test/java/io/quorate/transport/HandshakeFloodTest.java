package io.quorate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.transport.LoopbackTransports.Ear;
import io.quorate.transport.LoopbackTransports.Heard;
import io.quorate.transport.handshake.HelloFrame.Purpose;
import io.quorate.transport.socket.NetworkPlatform;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A host begins handshakes faster than a replica may answer them, and finishes none. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "Other systems have one loopback address")
class HandshakeFloodTest {
    private static final Message STATUS = new ClientMessage.AskStatus(7);
    private static final long HEAP_BYTES = 64 << 20;

    /** Four times the handshakes that a replica with that heap holds. */
    private static final int OPEN_AT_ONCE = 512;

    private static final int MOST_CONNECTIONS = 40_000;

    private final CompletableFuture<Boolean> shed = new CompletableFuture<>();
    private volatile boolean stopped;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void itsConnectionsAreShedAndAnotherHostsIsServed(boolean nativeLibraries) throws Exception {
        NetworkPlatform best = NetworkPlatform.best();
        NetworkPlatform platform = new NetworkPlatform(
                nativeLibraries && best.epoll(), nativeLibraries && best.boringSsl(), 0, best.resolver(), 1000);
        ExecutorService flooder = Executors.newSingleThreadExecutor();
        try (LoopbackTransports rig = new LoopbackTransports(platform)) {
            Ear ear = new Ear();
            rig.replica(0, ear, platform, HEAP_BYTES);
            Future<Boolean> flood =
                    flooder.submit(() -> flood(rig.addresses.get(0).port()));
            try {
                assertThat(shed.get())
                        .as("the replica closes what it has no time for, and so empties the kernel's queue")
                        .isTrue();
                LoopbackTransports.write(
                        rig.greeted(rig.clusterKeys.client("ada"), Purpose.CLIENT), MessageCodec.of(STATUS));
                assertThat(ear.next(Heard.class).message()).isEqualTo(STATUS);
            } finally {
                stopped = true;
                assertThat(flood.get()).as("the flood outlasted the client").isTrue();
            }
        } finally {
            flooder.shutdown();
        }
    }

    /** Returns whether it was stopped before its end. */
    private boolean flood(int port) throws Exception {
        Deque<Socket> open = new ArrayDeque<>();
        try {
            byte[] firstFlight = firstFlight();
            InetAddress host = InetAddress.getByAddress(new byte[] {127, 0, 0, 2});
            for (int i = 0; (i < MOST_CONNECTIONS || shed.isDone()) && !stopped; i++) {
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), port, host, 0);
                open.add(socket);
                socket.setSoLinger(true, 0);
                socket.setSoTimeout(60_000);
                socket.getOutputStream().write(firstFlight);
                if (open.size() > OPEN_AT_ONCE && !isAnswered(open.remove())) {
                    shed.complete(true);
                }
            }
            return stopped;
        } finally {
            shed.complete(false);
            for (Socket socket : open) {
                socket.close();
            }
        }
    }

    private static boolean isAnswered(Socket socket) throws IOException {
        try (socket) {
            return socket.getInputStream().read() >= 0;
        } catch (SocketException reset) {
            return false;
        }
    }

    private static byte[] firstFlight() throws Exception {
        SSLEngine engine = SSLContext.getDefault().createSSLEngine();
        engine.setUseClientMode(true);
        ByteBuffer bytes = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        engine.wrap(ByteBuffer.allocate(0), bytes);
        return Arrays.copyOf(bytes.array(), bytes.position());
    }
}
