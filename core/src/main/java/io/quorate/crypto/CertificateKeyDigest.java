package io.quorate.crypto;

import java.io.IOException;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.x509.Certificate;

/**
 * Computes the digest of the public key in a certificate. The administrator's orders identify a client by this digest,
 * so a renewed certificate needs no new order.
 */
public final class CertificateKeyDigest {
    /**
     * A generous bound on the size of a certificate that an authority issues. Larger input is not parsed, which limits
     * how deeply the parser can recurse.
     */
    public static final int CERTIFICATE_BYTES = 1024;

    private CertificateKeyDigest() {}

    /**
     * Returns the digest of the key's X.509 encoding. If the bytes are not a certificate, it returns the digest of the
     * bytes themselves.
     */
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
