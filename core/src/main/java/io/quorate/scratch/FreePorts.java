package io.quorate.scratch;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds ports that stay free while a replica is stopped. They lie below those that systems give to outgoing connections,
 * in a stretch that this process claims by listening on its last port, so that builds and tests can run side by side.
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

    /** A port for one replica, which also takes the next for HTTP. */
    public static int next() {
        return run(2);
    }

    /** The first of this many free ports in a row. None is given out again until the whole stretch has been. */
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

    /** If every stretch is claimed, one is shared. */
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
