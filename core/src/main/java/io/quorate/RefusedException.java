package io.quorate;

/** The request passed a limit, or the client is closed. It did not run. */
public final class RefusedException extends QuorateException {
    public RefusedException(String message) {
        super(message, false);
    }
}
