package io.quorate.testkit.simulation.clients;

import io.quorate.QuorateException;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one call of a simulated client: still open, succeeded or failed. It stands in for a future, since the
 * simulator has only one thread.
 */
public final class CallOutcome {
    private boolean done;
    private @Nullable QuorateException failure;
    private Runnable next = () -> {};

    CallOutcome() {}

    public boolean isDone() {
        return done;
    }

    public boolean succeeded() {
        return done && failure == null;
    }

    public @Nullable QuorateException failure() {
        return failure;
    }

    /** Sets the one action that runs when the call finishes. */
    public void then(Runnable action) {
        next = action;
    }

    void finish(@Nullable QuorateException cause) {
        done = true;
        failure = cause;
        next.run();
    }
}
