package io.quorate.testkit.simulation.world;

import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.SignatureVerifier;
import io.quorate.crypto.Signer;

/** Wraps a signature scheme, and charges the calling simulated thread for each signature and each verification. */
public record CostChargingScheme(SignatureScheme scheme, SimulatedWorld world) implements SignatureScheme {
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
                world.spend(WorkCost.SIGN, 0);
                return signer.sign(message);
            }
        };
    }

    @Override
    public SignatureVerifier verifier(byte[] publicKey) {
        SignatureVerifier verifier = scheme.verifier(publicKey);
        return (message, signature) -> {
            world.spend(WorkCost.VERIFY, 0);
            return verifier.verify(message, signature);
        };
    }
}
