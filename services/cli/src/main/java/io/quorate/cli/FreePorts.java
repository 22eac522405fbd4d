package io.quorate.cli;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.stream.IntStream;

/** Finds loopback ports for a short-lived cluster. */
final class FreePorts {
    // Below the ports that operating systems hand to outgoing connections.
    private static final int LOWEST = 20_000;
    private static final int HIGHEST = 32_000;
    private static final int ATTEMPTS = 100;

    private FreePorts() {}

    /** A base port for which this many replicas' ports are free just now. */
    static int basePort(int replicas) {
        return new Random()
                .ints(ATTEMPTS, LOWEST, HIGHEST)
                .filter(base -> IntStream.range(0, replicas)
                        .allMatch(id -> isFree(base + ClusterOptions.PORTS_PER_REPLICA * id)))
                .findFirst()
                .orElseThrow(() -> Failure.invalid("No ports are free between " + LOWEST + " and " + HIGHEST + "."));
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
