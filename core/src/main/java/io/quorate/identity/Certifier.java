package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.chain.Order;
import io.quorate.crypto.SignatureScheme;
import io.quorate.settings.Text;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DERGeneralizedTime;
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

/** Issues certificates with the authority's key. Thread-safe. */
public final class Certifier {
    static final String AUTHORITY_NAME = "quorate";

    private final Identity authority;

    public Certifier(Identity authority) {
        this.authority = authority;
    }

    public Identity client(String name) {
        return issue(checkedName(name));
    }

    public Identity administrator() {
        return issue(Order.ADMINISTRATOR);
    }

    /** Fresh keys, which no view lists yet. */
    public Identity replica(int id) {
        KeyPair keys = newKeys();
        X509Certificate certificate = certify(Role.REPLICA, Integer.toString(id), keys, authority.key());
        return new Identity(authority.genesis(), certificate, keys.getPrivate(), newVoteKey());
    }

    static byte[] newVoteKey() {
        byte[] voteKey = new byte[SignatureScheme.KEY_BYTES];
        new SecureRandom().nextBytes(voteKey);
        return voteKey;
    }

    private Identity issue(String name) {
        KeyPair keys = newKeys();
        X509Certificate certificate = certify(Role.CLIENT, name, keys, authority.key());
        return new Identity(authority.genesis(), certificate, keys.getPrivate(), new byte[0]);
    }

    public static String checkedName(String name) {
        if (!name.matches("[A-Za-z0-9._-]{1,64}")) {
            throw new ConfigurationException("A client's name is 1 to 64 ASCII letters, digits, dots, underscores or"
                    + " hyphens, which '" + Text.printable(name) + "' is not.");
        }
        return name;
    }

    static X500Name subject(Role role, String name) {
        return new X500NameBuilder()
                .addRDN(BCStyle.OU, role.word())
                .addRDN(BCStyle.CN, name)
                .build();
    }

    static X509Certificate certify(Role role, String name, KeyPair keys, PrivateKey authorityKey) {
        AlgorithmIdentifier algorithm = new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);
        V3TBSCertificateGenerator fields = new V3TBSCertificateGenerator();
        fields.setSerialNumber(new ASN1Integer(new BigInteger(127, new SecureRandom()).add(BigInteger.ONE)));
        fields.setSignature(algorithm);
        fields.setIssuer(subject(Role.AUTHORITY, AUTHORITY_NAME));
        fields.setSubject(subject(role, name));
        fields.setSubjectPublicKeyInfo(
                SubjectPublicKeyInfo.getInstance(keys.getPublic().getEncoded()));
        // A certificate that ran out, or a host with a wrong clock, must not take a cluster down.
        fields.setStartDate(new Time(new DERUTCTime("700101000000Z")));
        fields.setEndDate(new Time(new DERGeneralizedTime("99991231235959Z")));
        try {
            boolean issues = role == Role.AUTHORITY;
            ExtensionsGenerator extensions = new ExtensionsGenerator();
            extensions.addExtension(Extension.basicConstraints, true, new BasicConstraints(issues));
            extensions.addExtension(
                    Extension.keyUsage,
                    true,
                    new KeyUsage(KeyUsage.digitalSignature | (issues ? KeyUsage.keyCertSign : 0)));
            fields.setExtensions(extensions.generate());
            TBSCertificate body = fields.generateTBSCertificate();
            byte[] signature = Identity.sign("SHA256withECDSA", authorityKey, body.getEncoded(ASN1Encoding.DER));
            return Identity.parse(new DERSequence(new ASN1Encodable[] {body, algorithm, new DERBitString(signature)})
                    .getEncoded(ASN1Encoding.DER));
        } catch (IOException | CertificateException e) {
            throw new IllegalStateException("A certificate could not be encoded", e);
        }
    }

    /** P-256, because BoringSSL accepts no Ed25519 certificates. */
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
