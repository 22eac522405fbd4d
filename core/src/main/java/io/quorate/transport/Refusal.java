package io.quorate.transport;

import java.security.cert.CertificateException;
import org.jspecify.annotations.Nullable;

/** One end will not have this connection. It is a certificate exception so that TLS can carry it. */
final class Refusal extends CertificateException {
    private final boolean routine;

    /** Trying again is in vain until something changes, which an operator may want to know. */
    Refusal(String reason) {
        this(reason, false);
    }

    private Refusal(String reason, boolean routine) {
        super(reason);
        this.routine = routine;
    }

    /** Nothing is wrong, and the next attempt may succeed. */
    static Refusal routine(String reason) {
        return new Refusal(reason, true);
    }

    boolean isRoutine() {
        return routine;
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
