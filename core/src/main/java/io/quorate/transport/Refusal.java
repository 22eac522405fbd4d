package io.quorate.transport;

import java.security.cert.CertificateException;
import org.jspecify.annotations.Nullable;

/** One end will not have this connection. It is a certificate exception so that TLS can carry it. */
final class Refusal extends CertificateException {
    private enum Kind {
        ROUTINE,
        LASTING,
        FOREIGN
    }

    private final Kind kind;

    /** Trying again is in vain until something changes, which an operator may want to know. */
    Refusal(String reason) {
        this(reason, Kind.LASTING);
    }

    private Refusal(String reason, Kind kind) {
        super(reason);
        this.kind = kind;
    }

    /** Nothing is wrong, and the next attempt may succeed. */
    static Refusal routine(String reason) {
        return new Refusal(reason, Kind.ROUTINE);
    }

    /** The other end is of another cluster, or of a release that this one cannot talk to. */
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
