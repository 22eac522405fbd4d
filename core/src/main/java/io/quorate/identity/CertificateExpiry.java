package io.quorate.identity;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.slf4j.LoggerFactory;

/**
 * The time at which a replica's or client's own certificate expires. From 30 days before then, it warns the operator to
 * renew the certificate.
 */
public record CertificateExpiry(String holder, Instant end) {
    /** How often a running party repeats the warning. */
    public static final long REPEAT_MILLIS = Duration.ofDays(1).toMillis();

    private static final Duration NOTICE = Duration.ofDays(30);

    public static CertificateExpiry of(PartyIdentity identity) {
        return new CertificateExpiry(identity.toString(), identity.expiry());
    }

    public boolean hasPassed() {
        return Instant.now().isAfter(end);
    }

    /** Returns the warning, or the empty string if the expiry is more than 30 days away. */
    public String warning() {
        return Instant.now().plus(NOTICE).isBefore(end)
                ? ""
                : "The certificate of " + holder + (hasPassed() ? " expired at " : " expires at ")
                        + end.truncatedTo(ChronoUnit.SECONDS) + ". Renew it with `quorate renew`, and start it again.";
    }

    public void announce() {
        String warning = warning();
        if (!warning.isEmpty()) {
            LoggerFactory.getLogger(CertificateExpiry.class).warn(warning);
        }
    }
}
