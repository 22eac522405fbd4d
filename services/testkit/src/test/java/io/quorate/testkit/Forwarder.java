package io.quorate.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Passes one loopback port on to another, as a container's published port does. */
final class Forwarder implements AutoCloseable {
    private final ServerSocket server;

    private interface Work {
        void run() throws IOException;
    }

    Forwarder(int from, int to) throws IOException {
        server = new ServerSocket(from, 8, InetAddress.getLoopbackAddress());
        accept(to);
    }

    private void accept(int to) {
        spawn(() -> {
            try (Socket outer = server.accept()) {
                accept(to);
                try (Socket inner = new Socket(InetAddress.getLoopbackAddress(), to)) {
                    spawn(() -> inner.getInputStream().transferTo(outer.getOutputStream()));
                    outer.getInputStream().transferTo(inner.getOutputStream());
                }
            }
        });
    }

    private static void spawn(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // One of the two ends has gone, which ends this thread's work.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
