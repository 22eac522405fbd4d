package io.quorate.testkit.simulation.world;

import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.SignatureVerifier;
import io.quorate.crypto.Signer;
import java.security.MessageDigest;
import java.util.Arrays;

/**
 * A fast stand-in for Ed25519, in which a signature is one hash of the public key and the message. It binds a message
 * to a key, which is all that a simulation needs. It is not secure, since anyone who knows the public key can sign. Not
 * thread-safe.
 */
public final class KeyedHashScheme implements SignatureScheme {
    private final MessageDigest hash = Digest.sha256();

    @Override
    public Signer signer(byte[] privateKey) {
        byte[] publicKey = hash.digest(privateKey);
        return new Signer() {
            @Override
            public byte[] publicPart() {
                return publicKey.clone();
            }

            @Override
            public byte[] sign(byte[] message) {
                return tag(publicKey, message);
            }
        };
    }

    @Override
    public SignatureVerifier verifier(byte[] publicKey) {
        return (message, signature) -> Arrays.equals(tag(publicKey, message), signature);
    }

    private byte[] tag(byte[] publicKey, byte[] message) {
        hash.update(publicKey);
        return hash.digest(message);
    }
}
