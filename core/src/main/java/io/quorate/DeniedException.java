package io.quorate;

/** The caller lacks the right. A service that throws this must have changed nothing; the caller sees its message. */
public final class DeniedException extends QuorateException {
    public DeniedException(String message) {
        super(message, false);
    }
}
