package io.quorate.scratch;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds loopback ports for temporary clusters, which stay free even while a replica is stopped.
 *
 * <p>The ports lie below the range that operating systems use for outgoing connections. Each process claims a range of
 * 2,000 by listening on its last port, so that builds and tests can run side by side without colliding.
 */
public final class FreePorts {
    private static final int LOWEST = 20_000;
    private static final int STRETCH = 2000;
    private static final int STRETCHES = 6;

    /** Held until the process ends. */
    private static @Nullable ServerSocket claim;

    private static int first;
    private static int offset;

    private FreePorts() {}

    /** Returns a port for one replica. The port after it is free too, for the replica's HTTP server. */
    public static int next() {
        return run(2);
    }

    /**
     * Returns the first of this many consecutive free ports. No port is returned again until the whole range has been
     * used.
     */
    public static synchronized int run(int count) {
        if (first == 0) {
            first = claimStretch();
        }
        for (int tried = 0; tried <= STRETCH / count; tried++) {
            offset = offset + count < STRETCH ? offset : 0;
            int start = first + offset;
            offset += count;
            if (IntStream.range(start, start + count).allMatch(FreePorts::isFree)) {
                return start;
            }
        }
        throw new IllegalStateException(
                "No " + count + " loopback ports in a row are free from " + first + " to " + (first + STRETCH) + ".");
    }

    /**
     * Claims a range, and returns its first port. If other processes hold all the ranges, this one shares one of them.
     */
    private static int claimStretch() {
        int any = ThreadLocalRandom.current().nextInt(STRETCHES);
        int start = LOWEST;
        for (int i = 0; i < STRETCHES && claim == null; i++) {
            start = LOWEST + (any + i) % STRETCHES * STRETCH;
            claim = listen(start + STRETCH - 1);
        }
        return start;
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = listen(port)) {
            return probe != null;
        } catch (IOException e) {
            return false;
        }
    }

    private static @Nullable ServerSocket listen(int port) {
        try {
            return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            return null;
        }
    }
}
