package io.quorate;

/** Thrown by a service whose own disk or database failed. It is no result: it stops this replica and no other. */
public final class LocalFailureException extends RuntimeException {
    private final boolean temporary;

    /** It is temporary only if its cause is. The message goes to this replica's log. */
    public LocalFailureException(String message, Throwable cause) {
        this(message, cause, cause instanceof LocalFailureException inner && inner.temporary);
    }

    private LocalFailureException(String message, Throwable cause, boolean temporary) {
        super(message, cause);
        this.temporary = temporary;
    }

    /**
     * A failure that a fresh service may not meet, such as the loss of a connection. A replica that was started by
     * {@link Replica.Builder#keepRunning} then starts again.
     */
    public static LocalFailureException temporary(String message, Throwable cause) {
        return new LocalFailureException(message, cause, true);
    }

    /** Whether it, or the failure that it wraps, was made by {@link #temporary}. */
    public boolean isTemporary() {
        return temporary;
    }
}
