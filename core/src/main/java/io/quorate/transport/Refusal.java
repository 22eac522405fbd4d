package io.quorate.transport;

import java.security.cert.CertificateException;
import org.jspecify.annotations.Nullable;

/**
 * Says that this end refuses a connection, and why. It extends {@link CertificateException} so that it can be thrown
 * from within the TLS handshake.
 */
final class Refusal extends CertificateException {
    private enum Kind {
        ROUTINE,
        LASTING,
        FOREIGN
    }

    private final Kind kind;

    /** A refusal that will be repeated until something changes, so an operator may need to know of it. */
    Refusal(String reason) {
        this(reason, Kind.LASTING);
    }

    private Refusal(String reason, Kind kind) {
        super(reason);
        this.kind = kind;
    }

    /** A refusal that is part of normal operation, after which the next attempt may succeed. */
    static Refusal routine(String reason) {
        return new Refusal(reason, Kind.ROUTINE);
    }

    /** A refusal because the other end belongs to another cluster, or uses an incompatible wire format. */
    static Refusal foreign(String reason) {
        return new Refusal(reason, Kind.FOREIGN);
    }

    boolean isForeign() {
        return kind == Kind.FOREIGN;
    }

    boolean isRoutine() {
        return kind == Kind.ROUTINE;
    }

    static @Nullable Refusal behind(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Refusal refusal) {
                return refusal;
            }
        }
        return null;
    }
}
