package io.quorate.tuples.recipes;

import io.quorate.RefusedException;
import io.quorate.UnavailableException;
import java.util.function.Supplier;

/**
 * Makes an ordinary call throw {@link InterruptedException} when its thread is interrupted. A recipe's blocking method
 * makes such calls before and after its wait, and should report an interrupt in the same way whenever it comes.
 */
final class InterruptibleCall {
    private InterruptibleCall() {}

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
