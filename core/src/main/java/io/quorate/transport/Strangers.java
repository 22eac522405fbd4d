package io.quorate.transport;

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
 * Connections whose other end has proved no identity yet, and the order in which they are evicted. All that is known of
 * them is where they come from, so the address with the most loses one. For one thread.
 */
final class Strangers<C> {
    /** One host usually has all the IPv6 addresses that share their first eight bytes. */
    private static final int PREFIX_BYTES = 8;

    private final Map<ByteBuffer, Origin> origins = new LinkedHashMap<>();
    private final Map<C, Origin> byConnection = new HashMap<>();

    int size() {
        return byConnection.size();
    }

    /** A key that is equal for the addresses of one host. */
    static ByteBuffer hostOf(InetAddress from) {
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
     * Removes the oldest of the larger group, silent or heard, of the address with the most. So a flood of silent
     * connections cannot displace a handshake that is under way, even from the same address, and connections that stall
     * after one byte cannot displace a newcomer that has had no time to speak.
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
