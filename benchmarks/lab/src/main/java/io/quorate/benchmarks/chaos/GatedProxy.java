package io.quorate.benchmarks.chaos;

import io.quorate.benchmarks.harness.ProxySockets;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/**
 * A TCP proxy for the connections that one party opens to another. Each direction passes a {@link LinkGate}, so that it can
 * be cut on its own.
 */
final class GatedProxy implements AutoCloseable {
    private static final int BUFFER_BYTES = 16 << 10;

    private final ProxySockets relay;
    private final LinkGate forth;
    private final LinkGate back;
    private volatile boolean used;

    GatedProxy(InetSocketAddress address, InetSocketAddress target, LinkGate forth, LinkGate back) throws IOException {
        this.forth = forth;
        this.back = back;
        relay = new ProxySockets(address, target);
        relay.accept(caller -> ProxySockets.background(() -> join(caller)));
    }

    int port() {
        return relay.port();
    }

    /** Whether it has ever joined a caller to its target. */
    boolean wasUsed() {
        return used;
    }

    /** Breaks every connection, losing the bytes that wait. */
    void sever() {
        relay.dropAll();
    }

    @Override
    public void close() throws IOException {
        relay.close();
    }

    private void join(Socket caller) {
        Socket callee = relay.pair(caller);
        if (relay.connect(caller, callee)) {
            used = true;
            ProxySockets.background(() -> pump(callee, caller, back));
            pump(caller, callee, forth);
        }
    }

    private void pump(Socket from, Socket to, LinkGate gate) {
        byte[] bytes = new byte[BUFFER_BYTES];
        try {
            while (true) {
                int count = from.getInputStream().read(bytes);
                gate.pass();
                if (count < 0) {
                    return;
                }
                to.getOutputStream().write(bytes, 0, count);
            }
        } catch (IOException | InterruptedException ended) {
            // Both ends learn of it from their sockets.
        } finally {
            relay.drop(from);
            relay.drop(to);
        }
    }
}
