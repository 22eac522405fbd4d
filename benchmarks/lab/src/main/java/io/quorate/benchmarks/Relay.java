package io.quorate.benchmarks;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The sockets of a TCP proxy. Its owner moves the bytes between them. Thread-safe. */
public final class Relay implements AutoCloseable {
    /** Work that ends at an interrupt. */
    public interface Task {
        void run() throws InterruptedException;
    }

    private final ServerSocket server = new ServerSocket();
    private final InetSocketAddress target;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

    public Relay(InetSocketAddress address, InetSocketAddress target) throws IOException {
        this.target = target;
        try {
            server.bind(address);
        } catch (IOException e) {
            server.close();
            throw new IOException("A proxy cannot listen on " + address + ": " + e.getMessage(), e);
        }
    }

    public int port() {
        return server.getLocalPort();
    }

    /** Hands over each caller, on one thread of its own, until it is closed. */
    public void accept(Consumer<Socket> onCaller) {
        background(() -> {
            while (!server.isClosed()) {
                try {
                    onCaller.accept(server.accept());
                } catch (IOException e) {
                    LockSupport.parkNanos(10_000_000); // Closed, or out of files for now.
                }
            }
        });
    }

    /** Gives a caller its other end, which is not connected yet. Both are among the sockets until they are dropped. */
    public Socket pair(Socket caller) {
        Socket callee = new Socket();
        sockets.addAll(List.of(caller, callee));
        return callee;
    }

    /** Connects a pair to the target. If that is down, it drops both and returns false. */
    public boolean connect(Socket caller, Socket callee) {
        try {
            // Else the port that the system picks for this end could keep a replica from listening on it.
            callee.setReuseAddress(true);
            callee.connect(target);
            caller.setTcpNoDelay(true);
            callee.setTcpNoDelay(true);
            return true;
        } catch (IOException down) {
            drop(caller);
            drop(callee);
            return false;
        }
    }

    public List<Socket> sockets() {
        return List.copyOf(sockets);
    }

    public void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            // It is closed all the same.
        }
    }

    public void dropAll() {
        sockets.forEach(this::drop);
    }

    @Override
    public void close() throws IOException {
        server.close();
        dropAll();
    }

    /** Runs a task on a daemon thread of its own. */
    public static void background(Task task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                "proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
