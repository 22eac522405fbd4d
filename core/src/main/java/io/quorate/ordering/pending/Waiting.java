package io.quorate.ordering.pending;

import io.quorate.chain.Bundle;
import java.util.Comparator;

/** A bundle in the pool. It came from its own client, or has been verified or vouched for. */
final class Waiting {
    static final Comparator<Waiting> BY_ARRIVAL = Comparator.comparingLong(waiting -> waiting.arrival);

    final Bundle bundle;

    /** The identity that it is charged to, or the replica if it is a replica's own. */
    final String party;

    final long arrivedMillis;

    /** Its number among all the bundles that the pool has taken. */
    long arrival;

    /** Its place among its identity's {@link Turns}: zero if it has no turn, and negative if it was hurried. */
    long ticket;

    /** Whether its signature has been checked, or needs no check. */
    boolean verified;

    /** When it became next in its session. */
    long readyMillis;

    Waiting(Bundle bundle, String party, boolean verified, long arrivedMillis) {
        this.arrivedMillis = arrivedMillis;
        this.bundle = bundle;
        this.party = party;
        this.verified = verified;
    }

    boolean hasTurn() {
        return ticket != 0;
    }

    boolean isHurried() {
        return ticket < 0;
    }
}
