package io.quorate;

/** Too few replicas answered by the deadline. A request that {@link #mayHaveRun} may also still run, at most once. */
public final class UnavailableException extends QuorateException {
    /** The second argument is what {@link #mayHaveRun} returns. */
    public UnavailableException(String message, boolean mayHaveRun) {
        super(message, mayHaveRun);
    }
}
