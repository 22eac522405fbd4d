package io.quorate.acceptance.processes;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.TimeUnit;

/** Asks a replica on this machine for {@code /ready}, as an orchestrator does. */
final class ReadinessProbe {
    private static final int PATIENCE_MILLIS = 60_000;

    private ReadinessProbe() {}

    static void awaitReady(int httpPort) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MILLIS);
        while (!isReady(httpPort)) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new AssertionError("The replica with the status page on port " + httpPort + " is not ready.");
            }
            Thread.sleep(20);
        }
    }

    private static boolean isReady(int httpPort) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), httpPort)) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.getOutputStream().write("GET /ready HTTP/1.0\r\n\r\n".getBytes(US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), US_ASCII).startsWith("HTTP/1.1 200");
        } catch (IOException notListening) {
            return false;
        }
    }
}
