package io.quorate.crypto;

import java.io.IOException;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.x509.Certificate;

/** The key in a certificate. Orders name a client by it, so that a renewed certificate needs none. */
public final class CertifiedKey {
    /** The largest certificate that an authority issues, with room to spare. It bounds the parser's depth. */
    public static final int CERTIFICATE_BYTES = 1024;

    private CertifiedKey() {}

    /** The digest of the key's X.509 encoding. Bytes that are no certificate stand for themselves. */
    public static Digest of(byte[] certificate) {
        try {
            return Digest.of(
                    certificate.length > CERTIFICATE_BYTES
                            ? certificate
                            : Certificate.getInstance(certificate)
                                    .getSubjectPublicKeyInfo()
                                    .getEncoded(ASN1Encoding.DER));
        } catch (IOException | RuntimeException e) {
            // The parser has no single exception for such bytes.
            return Digest.of(certificate);
        }
    }
}
