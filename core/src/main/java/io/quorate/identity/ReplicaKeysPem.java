package io.quorate.identity;

import static io.quorate.identity.PemBlocks.KEY;
import static io.quorate.identity.PemBlocks.VOTE_KEY;
import static io.quorate.identity.PemBlocks.need;

import io.quorate.ConfigurationException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.SignatureScheme;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.Map;
import java.util.TreeMap;

/**
 * Encodes the keys that a replica has made itself as PEM text. The text with the private keys stays on the replica's
 * host, and the text with only the public keys goes to the administrator.
 */
public final class ReplicaKeysPem {
    static final String SEAL = "QUORATE KEYS";

    private static final String LINK = "PUBLIC KEY";
    private static final String VOTE = "QUORATE PUBLIC VOTE KEY";

    private ReplicaKeysPem() {}

    public static String encode(ReplicaKeyPairs keys) {
        Map<String, byte[]> blocks = new TreeMap<>(Map.of(LINK, keys.link().getEncoded(), VOTE, keys.vote()));
        PrivateKey secret = keys.privateLink();
        if (secret == null) {
            return "The public keys of a Quorate replica, for its administrator.\n" + PemBlocks.write(SEAL, blocks);
        }
        blocks.put(KEY, secret.getEncoded());
        blocks.put(VOTE_KEY, keys.privateVote());
        return "The private keys of a Quorate replica. Keep them on its host.\n" + PemBlocks.write(SEAL, blocks);
    }

    /**
     * Decodes a replica's public keys, and refuses text that holds the private ones too. {@code origin} names the text
     * in an error.
     */
    public static ReplicaKeyPairs publicKeys(String text, String origin) {
        ReplicaKeyPairs keys = decode(text, origin);
        if (keys.privateLink() != null) {
            throw new ConfigurationException(origin + " hold the private keys too, which are to stay on the replica's"
                    + " host. Make new ones there, and send only what `quorate keys` prints.");
        }
        return keys;
    }

    static ReplicaKeyPairs privateKeys(String text, String origin) {
        ReplicaKeyPairs keys = decode(text, origin);
        if (keys.privateLink() == null) {
            throw new ConfigurationException(origin + " holds only public keys; name the file that they came from.");
        }
        return keys;
    }

    private static ReplicaKeyPairs decode(String text, String origin) {
        try {
            Map<String, byte[]> blocks = PemBlocks.read(text, SEAL, LINK, VOTE);
            PublicKey link = KeyFactory.getInstance("EC").generatePublic(new X509EncodedKeySpec(need(blocks, LINK)));
            ByteReader.require(CertificateIssuer.isP256(link), "the key for TLS is not on the curve P-256");
            boolean secret = blocks.containsKey(KEY);
            byte[] vote = need(blocks, secret ? VOTE_KEY : VOTE);
            ByteReader.require(vote.length == SignatureScheme.KEY_BYTES, "the key for votes is not one of Ed25519");
            return secret
                    ? ReplicaKeyPairs.of(link, CredentialsPem.privateKey(need(blocks, KEY)), vote)
                    : new ReplicaKeyPairs(link, vote, null, new byte[0]);
        } catch (MalformedException | GeneralSecurityException e) {
            throw PemBlocks.unusable(origin, e);
        }
    }
}
