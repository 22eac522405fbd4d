package io.quorate;

/**
 * A command was {@linkplain Command#park parked}, and its wait is over without an answer. The replicas have confirmed
 * that, so the cluster is working, and the service has given this caller nothing.
 */
public final class WaitEndedException extends QuorateException {
    /** Creates an exception whose {@link #mayHaveRun} is true, because the command ran when the service parked it. */
    public WaitEndedException(String message) {
        super(message, true);
    }
}
