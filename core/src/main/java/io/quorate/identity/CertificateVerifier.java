package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.crypto.CertificateKeyDigest;
import io.quorate.crypto.ClientSignatureVerifier;
import io.quorate.crypto.Digest;
import io.quorate.membership.Genesis;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.crypto.params.ECDomainParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.signers.DSAEncoding;
import org.bouncycastle.crypto.signers.ECDSASigner;
import org.bouncycastle.crypto.signers.PlainDSAEncoding;
import org.bouncycastle.crypto.signers.StandardDSAEncoding;
import org.jspecify.annotations.Nullable;

/**
 * Verifies certificates and signatures against the public key of the cluster's authority, and caches the certificates
 * that it has accepted. It does not check expiry dates. Thread-safe.
 *
 * <p>It uses only Bouncy Castle, so that replicas on different Java versions accept exactly the same bytes. Otherwise
 * they could disagree about whether a request is valid.
 */
public final class CertificateVerifier implements ClientSignatureVerifier {

    private static final int REMEMBERED = 4096;
    private static final X9ECParameters P256 = CustomNamedCurves.getByName("secp256r1");
    private static final ECDomainParameters DOMAIN = new ECDomainParameters(P256);

    private record Holder(CertificateRole role, String name, ECPublicKeyParameters key) {}

    private final ECPublicKeyParameters authorityKey;
    private final Map<Digest, Holder> verified = new LinkedHashMap<>(16, 0.75f, true);

    public CertificateVerifier(Genesis genesis) {
        try {
            authorityKey = keyOf(Certificate.getInstance(genesis.authority()));
        } catch (RuntimeException e) {
            throw new ConfigurationException("The authority's certificate in these credentials cannot be read.", e);
        }
    }

    @Override
    public boolean vouchesFor(String name, byte[] certificate, byte[] message, byte[] signature) {
        Holder holder = holderOf(certificate);
        return holder != null
                && holder.role == CertificateRole.CLIENT
                && holder.name.equals(name)
                && verifies(holder.key, message, PlainDSAEncoding.INSTANCE, signature);
    }

    /** Whether the authority's own key signed the message. */
    public boolean signed(byte[] message, byte[] signature) {
        return verifies(authorityKey, message, PlainDSAEncoding.INSTANCE, signature);
    }

    /**
     * Returns the name of the client to which the authority issued this certificate, or null if it is not such a
     * certificate.
     */
    public @Nullable String clientOf(byte[] certificate) {
        Holder holder = holderOf(certificate);
        return holder == null || holder.role != CertificateRole.CLIENT ? null : holder.name;
    }

    /** Whether the authority issued this certificate to a replica, which may never have joined, or have left. */
    public boolean isOfReplica(byte[] certificate) {
        Holder holder = holderOf(certificate);
        return holder != null && holder.role == CertificateRole.REPLICA;
    }

    private @Nullable Holder holderOf(byte[] certificate) {
        if (certificate.length > CertificateKeyDigest.CERTIFICATE_BYTES) {
            return null;
        }
        Digest digest = Digest.of(certificate);
        Holder holder;
        synchronized (verified) {
            holder = verified.get(digest);
        }
        if (holder == null) {
            holder = verify(certificate);
            if (holder != null) {
                remember(digest, holder);
            }
        }
        return holder;
    }

    private void remember(Digest digest, Holder holder) {
        synchronized (verified) {
            verified.put(digest, holder);
            if (verified.size() > REMEMBERED) {
                verified.remove(verified.keySet().iterator().next());
            }
        }
    }

    private @Nullable Holder verify(byte[] encoded) {
        try {
            Certificate certificate = Certificate.getInstance(encoded);
            byte[] body = certificate.getTBSCertificate().getEncoded(ASN1Encoding.DER);
            byte[] signature = certificate.getSignature().getOctets();
            if (!Arrays.equals(encoded, certificate.getEncoded(ASN1Encoding.DER))
                    || !certificate
                            .getSignatureAlgorithm()
                            .equals(certificate.getTBSCertificate().getSignature())
                    || !verifies(authorityKey, body, StandardDSAEncoding.INSTANCE, signature)) {
                return null;
            }
            RDN[] subject = certificate.getSubject().getRDNs();
            String name = subject[subject.length - 1].getFirst().getValue().toString();
            return Stream.of(CertificateRole.CLIENT, CertificateRole.REPLICA)
                    .filter(role -> certificate.getSubject().equals(CertificateIssuer.subject(role, name)))
                    .map(role -> new Holder(role, name, keyOf(certificate)))
                    .findAny()
                    .orElse(null);
        } catch (IOException | RuntimeException e) {
            // The parser has no single exception for bytes that are no certificate.
            return null;
        }
    }

    private static ECPublicKeyParameters keyOf(Certificate certificate) {
        byte[] point = certificate.getSubjectPublicKeyInfo().getPublicKeyData().getOctets();
        return new ECPublicKeyParameters(P256.getCurve().decodePoint(point), DOMAIN);
    }

    private static boolean verifies(ECPublicKeyParameters key, byte[] message, DSAEncoding encoding, byte[] signature) {
        try {
            BigInteger[] parts = encoding.decode(DOMAIN.getN(), signature);
            ECDSASigner verifier = new ECDSASigner();
            verifier.init(false, key);
            return verifier.verifySignature(Digest.of(message).toBytes(), parts[0], parts[1]);
        } catch (IOException | RuntimeException e) {
            return false;
        }
    }
}
