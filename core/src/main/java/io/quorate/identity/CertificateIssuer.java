package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.text.UntrustedText;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Locale;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.DERUTCTime;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.ExtensionsGenerator;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V3TBSCertificateGenerator;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/**
 * Issues and renews the certificates of clients and replicas, with the private key of the cluster's authority.
 * Thread-safe.
 */
public final class CertificateIssuer {
    static final String AUTHORITY_NAME = "quorate";

    /** The date that X.509 uses for a certificate which never expires. */
    static final Instant NEVER = Instant.parse("9999-12-31T23:59:59Z");

    private final PartyIdentity authority;
    private final Duration lifetime;

    public CertificateIssuer(PartyIdentity authority, Duration lifetime) {
        this.authority = authority;
        this.lifetime = lifetime;
    }

    public PartyIdentity client(String name) {
        return issue(checkedName(name), end());
    }

    /**
     * Issues the administrator's client identity. It never expires, since it is never stored and its holder has the
     * authority's key anyway.
     */
    public PartyIdentity administrator() {
        return issue(IdentityKeyUpdate.ADMINISTRATOR, NEVER);
    }

    /** Issues a replica's identity. The replica can take part only once a view lists these keys. */
    public PartyIdentity replica(int id, ReplicaKeyPairs keys) {
        X509Certificate certificate =
                certify(CertificateRole.REPLICA, Integer.toString(id), keys.link(), authority.key(), end());
        return new PartyIdentity(authority.genesis(), certificate, keys.privateLink(), keys.privateVote());
    }

    /** Issues a new certificate for the same name and keys, valid for a whole lifetime from now. */
    public PartyIdentity renew(PartyIdentity old) {
        if (!old.genesis().id().equals(authority.genesis().id())) {
            throw new ConfigurationException("The credentials of " + old + " are another cluster's.");
        }
        if (old.is(CertificateRole.AUTHORITY)) {
            throw new ConfigurationException("The authority's own certificate never expires.");
        }
        // Anyone can write a credentials file, so a certificate is renewed only if this authority signed the old one.
        CertificateVerifier issuer = new CertificateVerifier(authority.genesis());
        byte[] encoded = PartyIdentity.encoded(old.certificate());
        if (old.is(CertificateRole.REPLICA)
                ? !issuer.isOfReplica(encoded)
                : !old.name().equals(issuer.clientOf(encoded))) {
            throw new ConfigurationException("This cluster's authority has not issued that certificate.");
        }
        X509Certificate renewed =
                certify(old.role(), old.name(), old.certificate().getPublicKey(), authority.key(), end());
        return new PartyIdentity(old.genesis(), renewed, old.ownKey(), old.voteKey(), old.view());
    }

    private PartyIdentity issue(String name, Instant end) {
        KeyPair keys = newKeys();
        X509Certificate certificate = certify(CertificateRole.CLIENT, name, keys.getPublic(), authority.key(), end);
        return new PartyIdentity(authority.genesis(), certificate, keys.getPrivate(), new byte[0]);
    }

    private Instant end() {
        return Instant.now().plus(lifetime);
    }

    public static String checkedName(String name) {
        if (!name.matches("[A-Za-z0-9._-]{1,64}")) {
            throw new ConfigurationException("A client's name is 1 to 64 ASCII letters, digits, dots, underscores or"
                    + " hyphens, which '" + UntrustedText.printable(name) + "' is not.");
        }
        return name;
    }

    static X500Name subject(CertificateRole role, String name) {
        return new X500NameBuilder()
                .addRDN(BCStyle.OU, role.word())
                .addRDN(BCStyle.CN, name)
                .build();
    }

    @SuppressWarnings("JavaUtilDate") // Bouncy Castle takes no other.
    static X509Certificate certify(
            CertificateRole role, String name, PublicKey key, PrivateKey authorityKey, Instant end) {
        AlgorithmIdentifier algorithm = new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);
        V3TBSCertificateGenerator fields = new V3TBSCertificateGenerator();
        fields.setSerialNumber(new ASN1Integer(new BigInteger(127, new SecureRandom()).add(BigInteger.ONE)));
        fields.setSignature(algorithm);
        fields.setIssuer(subject(CertificateRole.AUTHORITY, AUTHORITY_NAME));
        fields.setSubject(subject(role, name));
        fields.setSubjectPublicKeyInfo(SubjectPublicKeyInfo.getInstance(key.getEncoded()));
        // A host whose clock is behind must not refuse a new certificate.
        fields.setStartDate(new Time(new DERUTCTime("700101000000Z")));
        fields.setEndDate(new Time(Date.from(end), Locale.ROOT));
        try {
            boolean issues = role == CertificateRole.AUTHORITY;
            ExtensionsGenerator extensions = new ExtensionsGenerator();
            extensions.addExtension(Extension.basicConstraints, true, new BasicConstraints(issues));
            extensions.addExtension(
                    Extension.keyUsage,
                    true,
                    new KeyUsage(KeyUsage.digitalSignature | (issues ? KeyUsage.keyCertSign : 0)));
            fields.setExtensions(extensions.generate());
            TBSCertificate body = fields.generateTBSCertificate();
            byte[] signature = PartyIdentity.sign("SHA256withECDSA", authorityKey, body.getEncoded(ASN1Encoding.DER));
            return PartyIdentity.parse(
                    new DERSequence(new ASN1Encodable[] {body, algorithm, new DERBitString(signature)})
                            .getEncoded(ASN1Encoding.DER));
        } catch (IOException | CertificateException e) {
            throw new IllegalStateException("A certificate could not be encoded", e);
        }
    }

    static boolean isP256(PublicKey key) {
        AlgorithmIdentifier algorithm =
                SubjectPublicKeyInfo.getInstance(key.getEncoded()).getAlgorithm();
        return X9ObjectIdentifiers.id_ecPublicKey.equals(algorithm.getAlgorithm())
                && X9ObjectIdentifiers.prime256v1.equals(algorithm.getParameters());
    }

    /** Generates keys for TLS. They use the curve P-256, because BoringSSL does not accept Ed25519 certificates. */
    static KeyPair newKeys() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"), new SecureRandom());
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java platform has no P-256", e);
        }
    }
}
