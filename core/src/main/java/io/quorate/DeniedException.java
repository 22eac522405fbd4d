package io.quorate;

/**
 * The caller is not permitted to do what it asked. A service that throws this must have changed nothing, and the caller
 * sees its message.
 */
public final class DeniedException extends QuorateException {
    /** The message is part of the result, so it must be the same on every replica. */
    public DeniedException(String message) {
        super(message, false);
    }
}
