package io.quorate.benchmarks.wan;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** A proxy that delays every byte, in order. It can also fall silent, as a route does that drops packets. */
final class LongLink implements AutoCloseable {
    private static final int PIECE_BYTES = 64 * 1024;
    private static final int MOST_PIECES = 1024;

    /** With no bytes, the end of the stream. */
    private static final class Piece {
        final long dueNanos;
        final byte[] bytes;

        Piece(long dueNanos, byte[] bytes) {
            this.dueNanos = dueNanos;
            this.bytes = bytes;
        }
    }

    private final ServerSocket server = new ServerSocket();
    private final InetSocketAddress target;
    private final LongSupplier forthNanos;
    private final LongSupplier backNanos;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

    /** Those whose bytes, and whose closing, reach nobody any more. */
    private final Set<Socket> dead = ConcurrentHashMap.newKeySet();

    private volatile boolean silent;

    /** The delays are asked for on several threads. */
    LongLink(InetSocketAddress address, InetSocketAddress target, LongSupplier forthNanos, LongSupplier backNanos)
            throws IOException {
        this.target = target;
        this.forthNanos = forthNanos;
        this.backNanos = backNanos;
        try {
            server.bind(address);
        } catch (IOException e) {
            server.close();
            throw new IOException("A proxy cannot listen on " + address + ": " + e.getMessage(), e);
        }
        background(this::accept);
    }

    int port() {
        return server.getLocalPort();
    }

    /** Connections that meet the silence never recover, and neither end is told. */
    synchronized void setSilent(boolean now) {
        silent = now;
        if (now) {
            dead.addAll(sockets);
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        sockets.forEach(this::drop);
    }

    private void accept() {
        while (!server.isClosed()) {
            try {
                join(server.accept());
            } catch (IOException e) {
                LockSupport.parkNanos(10_000_000); // Closed, or out of files for now.
            }
        }
    }

    private synchronized void join(Socket caller) {
        Socket callee = new Socket();
        sockets.addAll(List.of(caller, callee));
        setSilent(silent);
        try {
            // Else the port that the system picks for this end could keep a replica from listening on it.
            callee.setReuseAddress(true);
            callee.connect(target);
            caller.setTcpNoDelay(true);
            callee.setTcpNoDelay(true);
        } catch (IOException down) {
            drop(caller);
            drop(callee);
            return;
        }
        carry(caller, callee, forthNanos);
        carry(callee, caller, backNanos);
    }

    private void carry(Socket from, Socket to, LongSupplier delayNanos) {
        BlockingQueue<Piece> underWay = new ArrayBlockingQueue<>(MOST_PIECES);
        background(() -> {
            byte[] buffer = new byte[PIECE_BYTES];
            for (int count = 1; count > 0; ) {
                count = read(from, buffer);
                underWay.put(new Piece(System.nanoTime() + delayNanos.getAsLong(), Arrays.copyOf(buffer, count)));
            }
        });
        background(() -> {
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
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            // It is closed all the same.
        }
        dead.remove(socket);
    }

    private interface Task {
        void run() throws InterruptedException;
    }

    private static void background(Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                "long-link");
        thread.setDaemon(true);
        thread.start();
    }
}
