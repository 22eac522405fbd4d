package io.quorate.identity;

import java.util.Locale;

/**
 * The role of a certificate's holder. It is signed into the certificate as the subject's organisational unit, so that a
 * client, for example, cannot pose as a replica.
 */
public enum CertificateRole {
    AUTHORITY,
    REPLICA,
    CLIENT;

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
