package io.quorate.benchmarks.chaos;

import io.quorate.benchmarks.Relay;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/**
 * A TCP proxy for the connections that one party opens to another. Each direction passes a {@link Gate}, so that it can
 * be cut on its own.
 */
final class Proxy implements AutoCloseable {
    private static final int BUFFER_BYTES = 16 << 10;

    private final Relay relay;
    private final Gate forth;
    private final Gate back;
    private volatile boolean used;

    Proxy(InetSocketAddress address, InetSocketAddress target, Gate forth, Gate back) throws IOException {
        this.forth = forth;
        this.back = back;
        relay = new Relay(address, target);
        relay.accept(caller -> Relay.background(() -> join(caller)));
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
            Relay.background(() -> pump(callee, caller, back));
            pump(caller, callee, forth);
        }
    }

    private void pump(Socket from, Socket to, Gate gate) {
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
