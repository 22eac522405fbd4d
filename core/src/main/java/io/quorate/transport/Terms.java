package io.quorate.transport;

import io.quorate.chain.Limits;

/**
 * What a kind of connection may do.
 *
 * @param beatMillis how often an idle connection sends an empty frame
 * @param arriving the pool for frames that have arrived in part
 * @param leaving the pool for frames that wait to be written
 */
record Terms(int frameBytes, long beatMillis, Budget arriving, Budget leaving) {
    static final long BURST_BYTES = 64L * Limits.MIB;
    private static final long CLIENTS_POOL_BYTES = 256L * Limits.MIB;

    /** Both ends of a client's connection beat more slowly than replicas do, since there may be thousands. */
    private static final int CLIENT_SLOWNESS = 3;

    static Terms betweenReplicas(Platform platform, int maxRequestBytes) {
        return of(maxRequestBytes, platform.patienceMillis(), Long.MAX_VALUE / 2);
    }

    static Terms towardsReplicas(Platform platform, int maxRequestBytes) {
        return of(maxRequestBytes, CLIENT_SLOWNESS * platform.patienceMillis(), Long.MAX_VALUE / 2);
    }

    static Terms towardsClients(Platform platform, int maxRequestBytes) {
        long poolBytes = CLIENTS_POOL_BYTES + Limits.frameBytes(maxRequestBytes);
        return of(maxRequestBytes, CLIENT_SLOWNESS * platform.patienceMillis(), poolBytes);
    }

    private static Terms of(int maxRequestBytes, long beatMillis, long poolBytes) {
        return new Terms(Limits.frameBytes(maxRequestBytes), beatMillis, new Budget(poolBytes), new Budget(poolBytes));
    }

    /** For the connections of one identity, which must leave room for a frame of any other's. */
    Terms forIdentity() {
        long bytes = Math.max(frameBytes, CLIENTS_POOL_BYTES / 2 + frameBytes / 2);
        return new Terms(frameBytes, beatMillis, arriving.part(bytes), leaving.part(bytes));
    }
}
