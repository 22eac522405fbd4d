package io.quorate;

/**
 * A command was {@linkplain Command#park parked}, and its wait is over without an answer. The replicas have confirmed
 * that, so the cluster is working, and the service has given this caller nothing.
 */
public final class WaitEndedException extends QuorateException {
    /** Says that the command has run, since the service has parked it. */
    public WaitEndedException(String message) {
        super(message, true);
    }
}
