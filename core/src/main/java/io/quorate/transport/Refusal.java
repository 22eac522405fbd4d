package io.quorate.transport;

import java.security.cert.CertificateException;
import org.jspecify.annotations.Nullable;

/** The two ends will not talk, however often they try. It is a certificate exception so that TLS can carry it. */
final class Refusal extends CertificateException {
    Refusal(String reason) {
        super(reason);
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
