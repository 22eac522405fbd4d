package io.quorate.testkit.simulation.world;

import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.Signer;
import io.quorate.crypto.Verifier;

/** Wraps a signature scheme, and charges the calling simulated thread for each signature and each verification. */
public record MeteredScheme(SignatureScheme scheme, World world) implements SignatureScheme {
    @Override
    public Signer signer(byte[] privateKey) {
        Signer signer = scheme.signer(privateKey);
        return new Signer() {
            @Override
            public byte[] publicPart() {
                return signer.publicPart();
            }

            @Override
            public byte[] sign(byte[] message) {
                world.spend(Cost.SIGN, 0);
                return signer.sign(message);
            }
        };
    }

    @Override
    public Verifier verifier(byte[] publicKey) {
        Verifier verifier = scheme.verifier(publicKey);
        return (message, signature) -> {
            world.spend(Cost.VERIFY, 0);
            return verifier.verify(message, signature);
        };
    }
}
