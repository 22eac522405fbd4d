package io.quorate.transport.socket;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the connections whose other end has not yet proved an identity, and chooses which of them to evict. Only their
 * source address is known, so the host with the most connections loses one. Not thread-safe.
 */
public final class UnauthenticatedConnections<C> {
    /** One host usually has all the IPv6 addresses that share their first eight bytes. */
    private static final int PREFIX_BYTES = 8;

    private final Map<ByteBuffer, Origin> origins = new LinkedHashMap<>();
    private final Map<C, Origin> byConnection = new HashMap<>();

    int size() {
        return byConnection.size();
    }

    /** A key that is equal for the addresses of one host. */
    public static ByteBuffer hostOf(InetAddress from) {
        byte[] address = from.getAddress();
        return ByteBuffer.wrap(address, 0, Math.min(address.length, PREFIX_BYTES));
    }

    void add(C connection, InetAddress from) {
        Origin origin = origins.computeIfAbsent(hostOf(from), Origin::new);
        origin.silent.add(connection);
        byConnection.put(connection, origin);
    }

    void onHeard(C connection) {
        Origin origin = byConnection.get(connection);
        if (origin != null && origin.silent.remove(connection)) {
            origin.heard.add(connection);
        }
    }

    void remove(C connection) {
        Origin origin = byConnection.remove(connection);
        if (origin != null) {
            origin.silent.remove(connection);
            origin.heard.remove(connection);
            if (origin.size() == 0) {
                origins.remove(origin.prefix);
            }
        }
    }

    /**
     * Removes and returns a connection of the host that has the most. Its connections are in two groups, those that
     * have sent something and those that have not, and the oldest of the larger group is chosen. So a flood of silent
     * connections cannot displace a handshake in progress, even from the same host. Nor can connections that stall
     * after one byte displace a new one that has had no time to send.
     */
    @Nullable
    C evict() {
        if (origins.isEmpty()) {
            return null;
        }
        Origin largest = Collections.max(origins.values(), Comparator.comparingInt(Origin::size));
        Set<C> group = largest.silent.size() >= largest.heard.size() ? largest.silent : largest.heard;
        C oldest = group.iterator().next();
        remove(oldest);
        return oldest;
    }

    private final class Origin {
        final ByteBuffer prefix;
        final Set<C> silent = new LinkedHashSet<>();
        final Set<C> heard = new LinkedHashSet<>();

        Origin(ByteBuffer prefix) {
            this.prefix = prefix;
        }

        int size() {
            return silent.size() + heard.size();
        }
    }
}
