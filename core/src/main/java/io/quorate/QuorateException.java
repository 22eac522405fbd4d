package io.quorate;

/**
 * The base class of the reasons why a call to a cluster gave no result. Check {@link #mayHaveRun} before repeating a
 * command.
 */
public abstract class QuorateException extends RuntimeException {
    private final boolean mayHaveRun;

    QuorateException(String message, boolean mayHaveRun) {
        super(message);
        this.mayHaveRun = mayHaveRun;
    }

    /** False if the request certainly changed nothing and never will, so that repeating it is safe. */
    public final boolean mayHaveRun() {
        return mayHaveRun;
    }
}
