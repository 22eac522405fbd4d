package io.quorate.benchmarks.chaos;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** Carries the connections that one party dials to another, through a gate in each direction. */
final class Proxy implements AutoCloseable {
    private static final int BUFFER_BYTES = 16 << 10;

    private final ServerSocket server = new ServerSocket();
    private final InetSocketAddress target;
    private final Gate forth;
    private final Gate back;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile boolean used;

    Proxy(InetSocketAddress address, InetSocketAddress target, Gate forth, Gate back) throws IOException {
        this.target = target;
        this.forth = forth;
        this.back = back;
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

    /** Whether it has ever joined a caller to its target. */
    boolean wasUsed() {
        return used;
    }

    /** Breaks every connection, losing the bytes that wait. */
    void sever() {
        sockets.forEach(this::drop);
    }

    @Override
    public void close() throws IOException {
        server.close();
        sever();
    }

    private void accept() {
        while (!server.isClosed()) {
            try {
                Socket caller = server.accept();
                background(() -> join(caller));
            } catch (IOException e) {
                LockSupport.parkNanos(10_000_000); // Closed, or out of files for now.
            }
        }
    }

    private void join(Socket caller) {
        Socket callee = new Socket();
        sockets.addAll(List.of(caller, callee));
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
        used = true;
        background(() -> pump(callee, caller, back));
        pump(caller, callee, forth);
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
            drop(from);
            drop(to);
        }
    }

    private void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            // It is closed all the same.
        }
    }

    private static void background(Runnable task) {
        Thread thread = new Thread(task, "proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
