package io.quorate;

import java.time.Duration;
import java.time.Instant;

/** A read-only request, valid only during the call to {@link Service#query}. */
public interface Query {
    /** The bytes that the client sent. The service may keep or change the array. */
    byte[] payload();

    /** The name in the client's certificate. */
    String caller();

    /** The agreed time of the last executed batch, which stands still while the cluster is idle. */
    Instant time();

    /** As {@link Step#date}, of the last executed batch. */
    default Instant date() {
        return time();
    }

    /** As {@link Step#timeSkipped}. */
    default Duration timeSkipped() {
        return Duration.ZERO;
    }

    /** As {@link Step#memoryBudget}. */
    default long memoryBudget() {
        return Long.MAX_VALUE;
    }

    /** As {@link Step#serviceVersion}. */
    int serviceVersion();
}
