package io.quorate;

/** The request ran and failed in the service. A service throws this to give the caller a message. */
public final class ServiceException extends QuorateException {
    /** The message is part of the result, so it must be the same on every replica. */
    public ServiceException(String message) {
        super(message, true);
    }
}
