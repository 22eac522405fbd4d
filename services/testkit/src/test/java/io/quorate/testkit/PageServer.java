package io.quorate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Answers every HTTP request on a loopback port with one text. */
final class PageServer implements AutoCloseable {
    private final ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());

    PageServer(String text) throws IOException {
        Thread thread = new Thread(() -> {
            while (!server.isClosed()) {
                try (Socket socket = server.accept()) {
                    new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                            .lines()
                            .takeWhile(line -> !line.isEmpty())
                            .forEach(line -> {});
                    socket.getOutputStream().write(("HTTP/1.0 200 OK\r\n\r\n" + text).getBytes(UTF_8));
                } catch (IOException | UncheckedIOException e) {
                    // The visitor has left, or the server is closed.
                }
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
