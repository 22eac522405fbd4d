package io.quorate.kv;

import java.util.Map;

/** What a {@link Transaction} did. It never changes, so any thread may read it. */
public final class Outcome {
    private final boolean succeeded;
    private final Map<Operation<?>, Object> results;
    private final long revision;

    Outcome(boolean succeeded, Map<Operation<?>, Object> results, long revision) {
        this.succeeded = succeeded;
        this.results = results;
        this.revision = revision;
    }

    /** Whether all the conditions held. */
    public boolean succeeded() {
        return succeeded;
    }

    /** The store's revision just after the transaction. A watch from the next one misses nothing since its reads. */
    public long revision() {
        return revision;
    }

    /**
     * The result of one of the transaction's own operation objects; its last, if it appeared twice.
     *
     * @throws IllegalArgumentException if it was not in the branch that ran
     */
    @SuppressWarnings("unchecked") // The operation itself made the result.
    public <T> T result(Operation<T> operation) {
        Object result = results.get(operation);
        if (result == null) {
            throw new IllegalArgumentException("This operation was not in the branch of the transaction that ran.");
        }
        return (T) result;
    }
}
