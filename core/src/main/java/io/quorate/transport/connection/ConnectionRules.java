package io.quorate.transport.connection;

import io.quorate.flowcontrol.TrafficKind;
import io.quorate.transport.socket.NetworkPlatform;

/**
 * The rules for one end of a connection: which messages it accepts, how large a frame may be, and how often it sends a
 * heartbeat.
 *
 * @param heartbeatMillis how often an idle connection sends an empty frame
 */
public record ConnectionRules(TrafficKind incoming, int frameBytes, long heartbeatMillis) {
    /**
     * Connections of clients and introductions send heartbeats this many times less often than those between replicas,
     * since there may be thousands of them.
     */
    private static final int CLIENT_SLOWNESS = 3;

    public static ConnectionRules of(NetworkPlatform platform, TrafficKind incoming, int frameBytes) {
        boolean betweenReplicas = incoming == TrafficKind.ORDERING || incoming == TrafficKind.BULK;
        return new ConnectionRules(
                incoming, frameBytes, (betweenReplicas ? 1 : CLIENT_SLOWNESS) * platform.patienceMillis());
    }
}
