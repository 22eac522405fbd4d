package io.quorate;

/** Too few replicas answered by the deadline. A request that {@link #mayHaveRun} may also still run, at most once. */
public final class UnavailableException extends QuorateException {
    public UnavailableException(String message, boolean mayHaveRun) {
        super(message, mayHaveRun);
    }
}
