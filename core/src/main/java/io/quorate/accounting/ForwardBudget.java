package io.quorate.accounting;

import io.quorate.chain.Bundle;
import io.quorate.chain.Limits;
import io.quorate.host.Host;

/**
 * Keeps what a replica forwards within what its peers' accounts allow it. A forwarded bundle may never be ordered, so
 * without this a client could have correct replicas forward until they paused each other. For the ordering thread.
 */
public final class ForwardBudget {
    /** So small a bundle is always forwarded, so that no client can use up the budget for others' small calls. */
    private static final int ALWAYS_BYTES = 16 * 1024;

    private final Host host;
    private final Debt bytes;
    private final long freeBytes;

    public ForwardBudget(Host host) {
        this.host = host;
        bytes = new Debt(Prices.WASTED_BYTES_PER_MILLI / 2, host.now());
        freeBytes = 2L * Limits.frameBytes(host.settings().maxRequestBytes());
    }

    /** Charges a bundle, unless it is not to be forwarded now. */
    public boolean tryForward(Bundle bundle) {
        if (bundle.size() > ALWAYS_BYTES && bytes.owed(host.now()) + bundle.size() > (double) freeBytes) {
            return false;
        }
        bytes.charge(host.now(), bundle.size(), (double) freeBytes);
        return true;
    }

    /** Peers take so many decided bytes off this replica's account. */
    public void onDecided(long decidedBytes) {
        bytes.credit((double) decidedBytes);
    }
}
