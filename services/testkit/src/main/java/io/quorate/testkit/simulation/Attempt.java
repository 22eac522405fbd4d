package io.quorate.testkit.simulation;

import io.quorate.QuorateException;
import org.jspecify.annotations.Nullable;

/** How one call of a simulated client stands. */
public final class Attempt {
    private boolean done;
    private @Nullable QuorateException failure;
    private Runnable next = () -> {};

    Attempt() {}

    public boolean isDone() {
        return done;
    }

    public boolean succeeded() {
        return done && failure == null;
    }

    public @Nullable QuorateException failure() {
        return failure;
    }

    /** Sets what happens once the call has finished. */
    public void then(Runnable action) {
        next = action;
    }

    void finish(@Nullable QuorateException cause) {
        done = true;
        failure = cause;
        next.run();
    }
}
