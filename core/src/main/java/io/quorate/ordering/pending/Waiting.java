package io.quorate.ordering.pending;

import io.quorate.chain.Bundle;

/** A bundle in the pool. It came from its own client, or has been verified or vouched for. */
final class Waiting {
    final Bundle bundle;
    final long arrivedMillis;

    /** Whether its signature has been checked, or needs no check. */
    boolean verified;

    /** When it became next in its session. */
    long readyMillis;

    /** When it was last forwarded to all; negative if it has not been in this regency. */
    long forwardedMillis = -1;

    Waiting(Bundle bundle, boolean verified, long arrivedMillis) {
        this.arrivedMillis = arrivedMillis;
        this.bundle = bundle;
        this.verified = verified;
    }
}
