package io.quorate;

/**
 * The request did not run, for example because it exceeded a limit, the client is closed, or the thread was
 * interrupted.
 */
public final class RefusedException extends QuorateException {
    /** A service may throw this only before it has changed anything. The caller sees the message. */
    public RefusedException(String message) {
        super(message, false);
    }
}
