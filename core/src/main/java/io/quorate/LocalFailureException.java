package io.quorate;

/** Thrown by a service whose own disk or database failed. It is no result: it stops this replica and no other. */
public final class LocalFailureException extends RuntimeException {
    public LocalFailureException(String message, Throwable cause) {
        super(message, cause);
    }
}
