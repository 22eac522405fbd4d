package io.quorate.tuples.recipes;

import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import java.util.function.Supplier;

/** Runs a call that is only a step of a recipe's wait, so that an interrupt ends it as it ends the wait itself. */
final class Interruptible {
    private Interruptible() {}

    static <T> T call(Supplier<T> call) throws InterruptedException {
        try {
            return call.get();
        } catch (RefusedException | UnavailableException e) {
            if (Thread.interrupted()) {
                throw new InterruptedException("The wait was interrupted.");
            }
            throw e;
        }
    }
}
