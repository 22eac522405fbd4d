package io.quorate;

/** The request passed a limit, the client is closed, or the thread was interrupted. It did not run. */
public final class RefusedException extends QuorateException {
    /** A service throws it before it has changed anything; the caller sees the message. */
    public RefusedException(String message) {
        super(message, false);
    }
}
