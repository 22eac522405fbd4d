package io.quorate.crypto;

import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** Ed25519 from Bouncy Castle, which is several times as fast as the JDK's. */
public final class Ed25519Scheme implements SignatureScheme {
    @Override
    public Signer signer(byte[] privateKey) {
        byte[] publicKey = new byte[KEY_BYTES];
        Ed25519.generatePublicKey(privateKey, 0, publicKey, 0);
        return new Signer() {
            @Override
            public byte[] publicPart() {
                return publicKey.clone();
            }

            @Override
            public byte[] sign(byte[] message) {
                byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
                Ed25519.sign(privateKey, 0, publicKey, 0, message, 0, message.length, signature, 0);
                return signature;
            }
        };
    }

    @Override
    public Verifier verifier(byte[] publicKey) {
        Ed25519.PublicPoint point =
                publicKey.length == KEY_BYTES ? Ed25519.validatePublicKeyPartialExport(publicKey, 0) : null;
        return (message, signature) -> point != null
                && signature.length == Ed25519.SIGNATURE_SIZE
                && Ed25519.verify(signature, 0, point, message, 0, message.length);
    }
}
