package io.quorate.accounting;

import io.quorate.host.ReplicaHost;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.limits.ProtocolLimits;

/**
 * Limits the bytes of the bundles that a replica forwards to what its peers' accounts of it allow. A forwarded bundle
 * may never be ordered, so without this limit a client could make correct replicas forward until they paused each
 * other. Only the ordering thread uses it.
 */
public final class ForwardBudget {
    /**
     * A bundle up to this size is always forwarded, so that one client's large bundles cannot block other clients'
     * small calls.
     */
    private static final int ALWAYS_BYTES = 16 * 1024;

    private final ReplicaHost host;
    private final DecayingDebt bytes;
    private final long freeBytes;

    public ForwardBudget(ReplicaHost host) {
        this.host = host;
        bytes = new DecayingDebt(WorkPrices.WASTED_BYTES_PER_MILLI / 2, host.now());
        freeBytes = 2L * ProtocolLimits.frameBytes(host.settings().maxRequestBytes());
    }

    /** Charges a bundle and returns true, or returns false if it may not be forwarded now. */
    public boolean tryForward(Bundle bundle) {
        if (bundle.size() > ALWAYS_BYTES && bytes.owed(host.now()) + bundle.size() > (double) freeBytes) {
            return false;
        }
        bytes.charge(host.now(), bundle.size(), (double) freeBytes);
        return true;
    }

    /** Credits the bytes of a decided batch, as the peers do in their accounts of this replica. */
    public void onDecided(long decidedBytes) {
        bytes.credit((double) decidedBytes);
    }
}
