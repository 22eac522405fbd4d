package io.quorate;

/** The replicas forgot the session before the request's outcome was known. The client's next call opens another. */
public final class SessionExpiredException extends QuorateException {
    /** Creates an exception whose {@link #mayHaveRun} is true. */
    public SessionExpiredException(String message) {
        super(message, true);
    }
}
