package io.quorate.ordering.pending;

import io.quorate.protocol.batch.Bundle;
import java.util.Comparator;

/**
 * A bundle in the pool. It came from its own client, or its signature was verified, or enough replicas forwarded it.
 */
final class WaitingBundle {
    static final Comparator<WaitingBundle> BY_ARRIVAL = Comparator.comparingLong(waiting -> waiting.arrival);

    final Bundle bundle;

    /** The identity that it is charged to. */
    final String party;

    final long arrivedMillis;

    /** Its place in the order in which the pool received bundles. */
    long arrival;

    /**
     * Its place among its identity's bundles in {@link RoundRobinOrder}. It is zero while it has no turn, and negative once it
     * has been prioritized.
     */
    long ticket;

    /** Whether its signature has been checked, or needs no check. */
    boolean verified;

    /** When it became next in its session. */
    long readyMillis;

    WaitingBundle(Bundle bundle, String party, boolean verified, long arrivedMillis) {
        this.arrivedMillis = arrivedMillis;
        this.bundle = bundle;
        this.party = party;
        this.verified = verified;
    }

    boolean hasTurn() {
        return ticket != 0;
    }

    boolean isPrioritized() {
        return ticket < 0;
    }
}
