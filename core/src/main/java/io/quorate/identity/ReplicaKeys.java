package io.quorate.identity;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.membership.Member;
import io.quorate.settings.Address;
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
public record ReplicaKeys(
        PublicKey link, byte[] vote, @Nullable PrivateKey privateLink, byte[] privateVote) {
    public static ReplicaKeys fresh() {
        KeyPair link = Certifier.newKeys();
        byte[] vote = new byte[SignatureScheme.KEY_BYTES];
        new SecureRandom().nextBytes(vote);
        return of(link.getPublic(), link.getPrivate(), vote);
    }

    static ReplicaKeys of(PublicKey link, PrivateKey privateLink, byte[] privateVote) {
        return new ReplicaKeys(link, new Ed25519Scheme().signer(privateVote).publicPart(), privateLink, privateVote);
    }

    public ReplicaKeys publicPart() {
        return new ReplicaKeys(link, vote, null, new byte[0]);
    }

    /** The entry that a view would have for the holder of these keys. */
    public Member asMember(int id, Address address) {
        return new Member(id, address.host(), address.port(), Digest.of(link.getEncoded()), vote);
    }

    public boolean sharesOneWith(ReplicaKeys other) {
        return link.equals(other.link) || Arrays.equals(vote, other.vote);
    }

    /** Never shows a key. */
    @Override
    public String toString() {
        return "a replica's keys";
    }
}
