package io.quorate.transport;

import io.quorate.flow.Traffic;

/**
 * The rules for one end of a connection: which messages it accepts, how large a frame may be, and how often it sends a
 * heartbeat.
 *
 * @param beatMillis how often an idle connection sends an empty frame
 */
record Terms(Traffic incoming, int frameBytes, long beatMillis) {
    /**
     * Connections of clients and introductions send heartbeats this many times less often than those between replicas,
     * since there may be thousands of them.
     */
    private static final int CLIENT_SLOWNESS = 3;

    static Terms of(Platform platform, Traffic incoming, int frameBytes) {
        boolean betweenReplicas = incoming == Traffic.ORDERING || incoming == Traffic.BULK;
        return new Terms(incoming, frameBytes, (betweenReplicas ? 1 : CLIENT_SLOWNESS) * platform.patienceMillis());
    }
}
