package io.quorate.benchmarks.wan;

import io.quorate.benchmarks.harness.ProxySockets;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * A TCP proxy that emulates a long-distance link. It delays every byte, and keeps their order. It can also fall silent,
 * as a route does that drops all packets.
 */
final class DelayingProxy implements AutoCloseable {
    private static final int PIECE_BYTES = 64 * 1024;
    private static final int MOST_PIECES = 1024;

    /** Bytes that wait until they are due. An empty piece marks the end of the stream. */
    private static final class Piece {
        final long dueNanos;
        final byte[] bytes;

        Piece(long dueNanos, byte[] bytes) {
            this.dueNanos = dueNanos;
            this.bytes = bytes;
        }
    }

    private final ProxySockets relay;
    private final LongSupplier forthNanos;
    private final LongSupplier backNanos;

    /**
     * The sockets that have been cut off. Nothing is written to them, and they are not told when the other end closes.
     */
    private final Set<Socket> dead = ConcurrentHashMap.newKeySet();

    private volatile boolean silent;

    /** Starts to listen. The suppliers of the delays are called from several threads. */
    DelayingProxy(InetSocketAddress address, InetSocketAddress target, LongSupplier forthNanos, LongSupplier backNanos)
            throws IOException {
        this.forthNanos = forthNanos;
        this.backNanos = backNanos;
        relay = new ProxySockets(address, target);
        relay.accept(this::join);
    }

    int port() {
        return relay.port();
    }

    /**
     * Starts or ends the silence. A connection that exists at any time during it never recovers, and neither end is
     * told.
     */
    synchronized void setSilent(boolean now) {
        silent = now;
        if (now) {
            dead.addAll(relay.sockets());
        }
    }

    @Override
    public void close() throws IOException {
        relay.close();
    }

    private synchronized void join(Socket caller) {
        Socket callee = relay.pair(caller);
        setSilent(silent);
        if (relay.connect(caller, callee)) {
            carry(caller, callee, forthNanos);
            carry(callee, caller, backNanos);
        } else {
            dead.remove(caller);
            dead.remove(callee);
        }
    }

    private void carry(Socket from, Socket to, LongSupplier delayNanos) {
        BlockingQueue<Piece> underWay = new ArrayBlockingQueue<>(MOST_PIECES);
        ProxySockets.background(() -> {
            byte[] buffer = new byte[PIECE_BYTES];
            for (int count = 1; count > 0; ) {
                count = read(from, buffer);
                underWay.put(new Piece(System.nanoTime() + delayNanos.getAsLong(), Arrays.copyOf(buffer, count)));
            }
        });
        ProxySockets.background(() -> {
            while (deliver(underWay.take(), to)) {
                // Until the end of the stream.
            }
            if (!dead.contains(to)) {
                drop(to);
            }
            drop(from);
        });
    }

    private static int read(Socket from, byte[] buffer) {
        try {
            return Math.max(0, from.getInputStream().read(buffer));
        } catch (IOException ended) {
            return 0;
        }
    }

    private boolean deliver(Piece piece, Socket to) {
        while (System.nanoTime() - piece.dueNanos < 0) {
            LockSupport.parkNanos(piece.dueNanos - System.nanoTime());
        }
        try {
            if (!dead.contains(to)) {
                to.getOutputStream().write(piece.bytes);
            }
        } catch (IOException ended) {
            // The other direction reads that end, and passes it on.
        }
        return piece.bytes.length > 0;
    }

    private void drop(Socket socket) {
        relay.drop(socket);
        dead.remove(socket);
    }
}
