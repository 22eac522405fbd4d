package io.quorate.benchmarks.harness;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * The socket handling that the benchmarks' TCP proxies share. It listens on one address, connects each caller to a
 * target, and tracks the open sockets. The proxy that owns it copies the bytes. Thread-safe.
 */
public final class ProxySockets implements AutoCloseable {
    /** A task for a background thread, which ends when it is interrupted. */
    public interface Task {
        void run() throws InterruptedException;
    }

    private final ServerSocket server = new ServerSocket();
    private final InetSocketAddress target;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

    public ProxySockets(InetSocketAddress address, InetSocketAddress target) throws IOException {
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

    /** Starts one thread that passes each accepted connection to {@code onCaller}, until this object is closed. */
    public void accept(Consumer<Socket> onCaller) {
        background(() -> {
            while (!server.isClosed()) {
                try {
                    onCaller.accept(server.accept());
                } catch (IOException e) {
                    // The server socket is closed, or the process is out of file descriptors for now.
                    LockSupport.parkNanos(10_000_000);
                }
            }
        });
    }

    /**
     * Makes the unconnected socket that will lead from this caller to the target. Both sockets are tracked until they
     * are dropped.
     */
    public Socket pair(Socket caller) {
        Socket callee = new Socket();
        sockets.addAll(List.of(caller, callee));
        return callee;
    }

    /** Connects a pair to the target. If that is down, it drops both and returns false. */
    public boolean connect(Socket caller, Socket callee) {
        try {
            // Without this, the local port that the system picks for this socket could keep a replica from listening on
            // it.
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
