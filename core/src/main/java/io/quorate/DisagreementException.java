package io.quorate;

/** The request ran, but too few replicas gave the same result. The usual cause is a nondeterministic service. */
public final class DisagreementException extends QuorateException {
    /** Creates an exception whose {@link #mayHaveRun} is true, because the request has run. */
    public DisagreementException(String message) {
        super(message, true);
    }
}
