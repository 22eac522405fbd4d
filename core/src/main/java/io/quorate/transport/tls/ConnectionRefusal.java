package io.quorate.transport.tls;

import java.security.cert.CertificateException;
import org.jspecify.annotations.Nullable;

/**
 * Says that this end refuses a connection, and why. It extends {@link CertificateException} so that it can be thrown
 * from within the TLS handshake.
 */
public final class ConnectionRefusal extends CertificateException {
    private enum Kind {
        ROUTINE,
        LASTING,
        FOREIGN
    }

    private final Kind kind;

    /** A refusal that will be repeated until something changes, so an operator may need to know of it. */
    public ConnectionRefusal(String reason) {
        this(reason, Kind.LASTING);
    }

    private ConnectionRefusal(String reason, Kind kind) {
        super(reason);
        this.kind = kind;
    }

    /** A refusal that is part of normal operation, after which the next attempt may succeed. */
    public static ConnectionRefusal routine(String reason) {
        return new ConnectionRefusal(reason, Kind.ROUTINE);
    }

    /** A refusal because the other end belongs to another cluster, or uses an incompatible wire format. */
    public static ConnectionRefusal foreign(String reason) {
        return new ConnectionRefusal(reason, Kind.FOREIGN);
    }

    public boolean isForeign() {
        return kind == Kind.FOREIGN;
    }

    public boolean isRoutine() {
        return kind == Kind.ROUTINE;
    }

    public static @Nullable ConnectionRefusal behind(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof ConnectionRefusal refusal) {
                return refusal;
            }
        }
        return null;
    }
}
