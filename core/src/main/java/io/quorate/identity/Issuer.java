package io.quorate.identity;

import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.settings.Address;
import io.quorate.settings.Text;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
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
import org.jspecify.annotations.Nullable;

/** A new cluster's certificate authority, which makes its keys and its genesis. Thread-safe. */
public final class Issuer {
    private static final String AUTHORITY_NAME = "quorate";

    private final SecureRandom random = new SecureRandom();
    private final KeyPair authorityKeys = newKeys();
    private final Map<Integer, Identity> replicas = new TreeMap<>();
    private final Identity authority;

    /** Makes keys for replicas with these ids and advertised addresses. */
    public Issuer(FaultModel model, Map<Integer, Address> addresses, SignatureScheme scheme) {
        this(model, addresses, scheme, first -> null);
    }

    /** As above, with the digest of the state, if any, from which a cluster with that first view starts. */
    public Issuer(
            FaultModel model,
            Map<Integer, Address> addresses,
            SignatureScheme scheme,
            Function<View, @Nullable Digest> initialState) {
        Map<Integer, Function<Genesis, Identity>> unbound = new HashMap<>();
        List<Member> members = new ArrayList<>();
        addresses.forEach((id, address) -> {
            KeyPair keys = newKeys();
            X509Certificate certificate = certify(Role.REPLICA, id.toString(), keys);
            byte[] voteKey = new byte[SignatureScheme.KEY_BYTES];
            random.nextBytes(voteKey);
            byte[] publicVoteKey = scheme.signer(voteKey).publicPart();
            members.add(new Member(id, address.host(), address.port(), Identity.linkKey(certificate), publicVoteKey));
            unbound.put(id, genesis -> new Identity(genesis, certificate, keys.getPrivate(), voteKey));
        });
        X509Certificate root = certify(Role.AUTHORITY, AUTHORITY_NAME, authorityKeys);
        View first = View.first(model, members);
        Genesis genesis = new Genesis(first, Identity.encoded(root), initialState.apply(first));
        authority = new Identity(genesis, root, authorityKeys.getPrivate(), new byte[0]);
        unbound.forEach((id, identity) -> replicas.put(id, identity.apply(genesis)));
    }

    public Identity authority() {
        return authority;
    }

    public Identity replica(int id) {
        Identity identity = replicas.get(id);
        if (identity == null) {
            throw new ConfigurationException("There is no replica " + id + "; the ids are " + replicas.keySet() + ".");
        }
        return identity;
    }

    public Identity client(String name) {
        if (!name.matches("[A-Za-z0-9._-]{1,64}")) {
            throw new ConfigurationException("A client's name is 1 to 64 ASCII letters, digits, dots, underscores or"
                    + " hyphens, which '" + Text.printable(name) + "' is not.");
        }
        KeyPair keys = newKeys();
        return new Identity(authority.genesis(), certify(Role.CLIENT, name, keys), keys.getPrivate(), new byte[0]);
    }

    static X500Name subject(Role role, String name) {
        return new X500NameBuilder()
                .addRDN(BCStyle.OU, role.word())
                .addRDN(BCStyle.CN, name)
                .build();
    }

    private X509Certificate certify(Role role, String name, KeyPair keys) {
        AlgorithmIdentifier algorithm = new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);
        V3TBSCertificateGenerator fields = new V3TBSCertificateGenerator();
        fields.setSerialNumber(new ASN1Integer(new BigInteger(127, random).add(BigInteger.ONE)));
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
            byte[] signature =
                    Identity.sign("SHA256withECDSA", authorityKeys.getPrivate(), body.getEncoded(ASN1Encoding.DER));
            return Identity.parse(new DERSequence(new ASN1Encodable[] {body, algorithm, new DERBitString(signature)})
                    .getEncoded(ASN1Encoding.DER));
        } catch (IOException | CertificateException e) {
            throw new IllegalStateException("A certificate could not be encoded", e);
        }
    }

    /** P-256, because BoringSSL accepts no Ed25519 certificates. */
    private KeyPair newKeys() {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"), random);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java platform has no P-256", e);
        }
    }
}
