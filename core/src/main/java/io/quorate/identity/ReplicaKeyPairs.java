package io.quorate.identity;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.membership.Member;
import io.quorate.settings.NetworkAddress;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A replica's two key pairs. The link key (P-256) authenticates its TLS connections, and the vote key (Ed25519) signs
 * its votes.
 *
 * @param privateLink null if only the public keys are known, because the replica made its own
 * @param privateVote empty in that case
 */
public record ReplicaKeyPairs(
        PublicKey link, byte[] vote, @Nullable PrivateKey privateLink, byte[] privateVote) {
    public static ReplicaKeyPairs fresh() {
        KeyPair link = CertificateIssuer.newKeys();
        byte[] vote = new byte[SignatureScheme.KEY_BYTES];
        new SecureRandom().nextBytes(vote);
        return of(link.getPublic(), link.getPrivate(), vote);
    }

    static ReplicaKeyPairs of(PublicKey link, PrivateKey privateLink, byte[] privateVote) {
        return new ReplicaKeyPairs(
                link, new Ed25519Scheme().signer(privateVote).publicPart(), privateLink, privateVote);
    }

    public ReplicaKeyPairs publicPart() {
        return new ReplicaKeyPairs(link, vote, null, new byte[0]);
    }

    /** The entry that a view would have for the holder of these keys. */
    public Member asMember(int id, NetworkAddress address) {
        return new Member(id, address.host(), address.port(), Digest.of(link.getEncoded()), vote);
    }

    public boolean sharesOneWith(ReplicaKeyPairs other) {
        return link.equals(other.link) || Arrays.equals(vote, other.vote);
    }

    /** Never shows a key. */
    @Override
    public String toString() {
        return "a replica's keys";
    }
}
