package io.quorate.identity;

import static java.util.Objects.requireNonNull;

import io.quorate.ConfigurationException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.membership.Genesis;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.text.UntrustedText;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The decoded credentials of one replica, client or authority: its certificate, its private keys and the cluster that
 * it belongs to.
 *
 * @param ownKey the certificate's private key; null in the credentials of a replica that made its own keys
 * @param voteKey a replica's private key for signing votes, and empty for any other party
 * @param view the view from which the holder starts, and verifies later ones
 */
public record PartyIdentity(
        Genesis genesis,
        X509Certificate certificate,
        @Nullable PrivateKey ownKey,
        byte[] voteKey,
        View view) {
    public PartyIdentity(Genesis genesis, X509Certificate certificate, @Nullable PrivateKey key, byte[] voteKey) {
        this(genesis, certificate, key, voteKey, genesis.view());
    }

    public PartyIdentity startingFrom(View later) {
        return new PartyIdentity(genesis, certificate, ownKey, voteKey, later);
    }

    public boolean hasKeys() {
        return ownKey != null;
    }

    public PrivateKey key() {
        return requireNonNull(ownKey, "the private keys");
    }

    /**
     * Adds the private keys that a replica made itself to its credentials. {@code origin} names their source in an
     * error.
     */
    public PartyIdentity with(ReplicaKeyPairs keys, String origin) {
        if (!Arrays.equals(keys.link().getEncoded(), certificate.getPublicKey().getEncoded())) {
            throw new ConfigurationException("The keys in " + origin + " are not those that the credentials of " + this
                    + " were issued for. Is this another replica's directory?");
        }
        return new PartyIdentity(genesis, certificate, keys.privateLink(), keys.privateVote(), view);
    }

    public Instant expiry() {
        return certificate.getNotAfter().toInstant();
    }

    CertificateRole role() {
        return is(CertificateRole.AUTHORITY)
                ? CertificateRole.AUTHORITY
                : is(CertificateRole.REPLICA) ? CertificateRole.REPLICA : CertificateRole.CLIENT;
    }

    boolean is(CertificateRole role) {
        return attribute("OU").equals(role.word());
    }
    /**
     * The digest of the certificate's public key. Views identify a replica by it, and the administrator's orders a
     * client. Renewing the certificate does not change it.
     */
    public static Digest linkKey(X509Certificate certificate) {
        return Digest.of(certificate.getPublicKey().getEncoded());
    }

    public static byte[] encoded(X509Certificate certificate) {
        try {
            return certificate.getEncoded();
        } catch (CertificateEncodingException e) {
            throw new IllegalStateException("A parsed certificate keeps its encoding", e);
        }
    }

    static X509Certificate parse(byte[] certificate) throws CertificateException {
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(certificate));
    }

    /** The name in the certificate. */
    public String name() {
        return attribute("CN");
    }

    /** Returns this identity, or throws if its certificate is for another role. */
    public PartyIdentity as(CertificateRole role) {
        if (!is(role)) {
            throw new ConfigurationException(
                    "These are the credentials of the " + UntrustedText.printable(attribute("OU")) + " '"
                            + UntrustedText.printable(name()) + "', but a " + role.word() + "'s are needed.");
        }
        return this;
    }

    /** Finds the member or learner in the view that has these keys, and throws if there is none. */
    public Member member(SignatureScheme scheme) {
        Digest linkKey = linkKey(certificate);
        for (Member member : view.everyone()) {
            if (member.linkKey().equals(linkKey)
                    && (!hasKeys()
                            || (voteKey.length == SignatureScheme.KEY_BYTES
                                    && Arrays.equals(
                                            member.voteKey(),
                                            scheme.signer(voteKey).publicPart())))) {
                return member;
            }
        }
        throw new ConfigurationException("The keys in these credentials are those of no member of their cluster.");
    }

    /** Signs with the certificate's key, as {@link CertificateVerifier} verifies. */
    public Signer signer() {
        return new Signer() {
            @Override
            public byte[] publicPart() {
                return encoded(certificate);
            }

            @Override
            public byte[] sign(byte[] message) {
                return PartyIdentity.sign("SHA256withECDSAinP1363Format", key(), message);
            }
        };
    }

    static byte[] sign(String algorithm, PrivateKey key, byte[] message) {
        try {
            Signature signature = Signature.getInstance(algorithm);
            signature.initSign(key);
            signature.update(message);
            return signature.sign();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java platform cannot sign with P-256", e);
        }
    }

    private String attribute(String type) {
        for (String part : certificate.getSubjectX500Principal().getName().split(",", -1)) {
            if (part.startsWith(type + "=")) {
                return part.substring(type.length() + 1);
            }
        }
        return "";
    }

    /** Gives the role and the name, and never a key. */
    @Override
    public String toString() {
        return attribute("OU") + " " + name();
    }
}
