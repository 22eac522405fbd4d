package io.quorate;

/**
 * Thrown by a service when its own disk or database has failed. Unlike other exceptions, it does not become the
 * caller's result. It stops this replica, and the others carry on.
 */
public final class LocalFailureException extends RuntimeException {
    private final boolean temporary;

    /**
     * Creates a failure that is temporary only if its cause is a temporary one. The message goes to this replica's log.
     */
    public LocalFailureException(String message, Throwable cause) {
        this(message, cause, cause instanceof LocalFailureException inner && inner.temporary);
    }

    private LocalFailureException(String message, Throwable cause, boolean temporary) {
        super(message, cause);
        this.temporary = temporary;
    }

    /**
     * Creates a failure that a new instance of the service may not meet, such as a lost connection. A replica that was
     * started by {@link Replica.Builder#keepRunning} then starts again.
     */
    public static LocalFailureException temporary(String message, Throwable cause) {
        return new LocalFailureException(message, cause, true);
    }

    /** Whether it, or the failure that it wraps, was made by {@link #temporary}. */
    public boolean isTemporary() {
        return temporary;
    }
}
