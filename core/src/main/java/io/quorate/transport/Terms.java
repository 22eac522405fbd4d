package io.quorate.transport;

import io.quorate.flow.Traffic;

/**
 * What one end of a kind of connection accepts.
 *
 * @param beatMillis how often an idle connection sends an empty frame
 */
record Terms(Traffic incoming, int frameBytes, long beatMillis) {
    /** Clients and visitors beat more slowly than replicas do, since there may be thousands. */
    private static final int CLIENT_SLOWNESS = 3;

    static Terms of(Platform platform, Traffic incoming, int frameBytes) {
        boolean betweenReplicas = incoming == Traffic.ORDERING || incoming == Traffic.BULK;
        return new Terms(incoming, frameBytes, (betweenReplicas ? 1 : CLIENT_SLOWNESS) * platform.patienceMillis());
    }
}
