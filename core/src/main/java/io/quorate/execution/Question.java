package io.quorate.execution;

import io.quorate.Query;
import java.time.Duration;
import java.time.Instant;

/** The {@link Query} that a service is given. */
record Question(byte[] payload, String caller, Moment moment) implements Query {
    @Override
    public Instant time() {
        return Instant.ofEpochMilli(moment.agreedMillis());
    }

    @Override
    public Instant date() {
        return Instant.ofEpochMilli(moment.clock().dateMillis());
    }

    @Override
    public Duration timeSkipped() {
        return Duration.ofMillis(moment.clock().skippedMillis());
    }

    @Override
    public long memoryBudget() {
        return moment.memoryBudget();
    }

    @Override
    public int serviceVersion() {
        return moment.serviceVersion();
    }
}
