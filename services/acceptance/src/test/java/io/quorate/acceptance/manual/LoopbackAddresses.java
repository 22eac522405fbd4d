package io.quorate.acceptance.manual;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Moves the addresses in a program to free loopback ports. Ports move in runs of 200, so a replica's port plus 1 and the
 * next replica's keep their distance. The last port of a run stays bound, which tells other JVMs that it is taken.
 */
final class LoopbackAddresses implements AutoCloseable {
    static final int DEFAULT_PORT = 11_000;

    private static final int RUN = 200;

    // Below the ports from which the other tests choose.
    private static final int LOWEST = 14_000;
    private static final int RUNS = 30;

    /** A number is a port if it follows a colon or the word, or is in the ranges that the manual uses for ports. */
    private static final Pattern PORT =
            Pattern.compile("(?:(?<=[\\w\\]= ]:|-port[ =])\\d{4,5}|\\b1[1-3][01]\\d\\d)\\b");

    private static final Pattern HOST = Pattern.compile("\\b[\\w.-]+\\.example\\.(?:org|com)\\b|\\b0\\.0\\.0\\.0\\b");

    private final Map<Integer, ServerSocket> claims = new HashMap<>();

    String redirect(String text) {
        return PORT.matcher(HOST.matcher(text).replaceAll("127.0.0.1"))
                .replaceAll(found -> Integer.toString(port(Integer.parseInt(found.group()))));
    }

    synchronized int port(int written) {
        return claims.computeIfAbsent(written / RUN, run -> claim()).getLocalPort() - (RUN - 1) + written % RUN;
    }

    @Override
    public synchronized void close() {
        claims.values().forEach(LoopbackAddresses::release);
    }

    private static ServerSocket claim() {
        int start = ThreadLocalRandom.current().nextInt(RUNS);
        for (int tried = 0; tried < RUNS; tried++) {
            int first = LOWEST + RUN * ((start + tried) % RUNS);
            Optional<ServerSocket> claim = bind(first + RUN - 1);
            if (claim.isPresent() && IntStream.range(first, first + RUN - 1).allMatch(LoopbackAddresses::isFree)) {
                return claim.get();
            }
            claim.ifPresent(LoopbackAddresses::release);
        }
        throw new IllegalStateException("No " + RUN + " neighbouring ports are free from " + LOWEST + " up.");
    }

    private static boolean isFree(int port) {
        Optional<ServerSocket> probe = bind(port);
        probe.ifPresent(LoopbackAddresses::release);
        return probe.isPresent();
    }

    private static Optional<ServerSocket> bind(int port) {
        try {
            return Optional.of(new ServerSocket(port, 1, InetAddress.getLoopbackAddress()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static void release(ServerSocket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
