package io.quorate.execution.service;

import io.quorate.Query;
import java.time.Duration;
import java.time.Instant;

/** The {@link Query} that a service is given. */
record QueryContext(byte[] payload, String caller, BatchContext batchContext) implements Query {
    @Override
    public Instant time() {
        return Instant.ofEpochMilli(batchContext.agreedMillis());
    }

    @Override
    public Instant date() {
        return Instant.ofEpochMilli(batchContext.clock().dateMillis());
    }

    @Override
    public Duration timeSkipped() {
        return Duration.ofMillis(batchContext.clock().skippedMillis());
    }

    @Override
    public long memoryBudget() {
        return batchContext.memoryBudget();
    }

    @Override
    public int serviceVersion() {
        return batchContext.serviceVersion();
    }
}
