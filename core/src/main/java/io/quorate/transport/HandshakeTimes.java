package io.quorate.transport;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What the handshakes of strangers may cost. Past the limit for all, the thread rests, and every new connection waits in
 * the kernel's queue. So one host has a lower limit, past which its connections are closed before TLS does any work, and
 * the queue keeps moving for the others. For one thread.
 */
final class HandshakeTimes {
    private static final int PARTS_OF_A_CORE = 4;
    private static final int PARTS_OF_A_CORE_FOR_A_HOST = 8;
    private static final int REMEMBERED_HOSTS = 4096;

    private final HandshakeTime all;

    /** The host that was seen longest ago comes first. */
    private final Map<ByteBuffer, HandshakeTime> hosts = new LinkedHashMap<>(16, 0.75f, true);

    HandshakeTimes(long nowNanos) {
        all = new HandshakeTime(PARTS_OF_A_CORE, nowNanos);
    }

    HandshakeTime ofAll() {
        return all;
    }

    HandshakeTime ofHost(InetAddress address, long nowNanos) {
        HandshakeTime time = hosts.computeIfAbsent(
                Strangers.hostOf(address), host -> new HandshakeTime(PARTS_OF_A_CORE_FOR_A_HOST, nowNanos));
        if (hosts.size() > REMEMBERED_HOSTS) {
            hosts.remove(hosts.keySet().iterator().next());
        }
        return time;
    }
}
