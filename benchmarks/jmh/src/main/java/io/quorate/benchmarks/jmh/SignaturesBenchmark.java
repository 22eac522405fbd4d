package io.quorate.benchmarks.jmh;

import io.quorate.crypto.CorrettoEd25519;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.crypto.SignatureVerifier;
import io.quorate.crypto.Signer;
import java.util.Objects;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Measures Ed25519 signing and verification on a message the size of a vote, with each provider. */
@SuppressWarnings("NullAway.Init") // JMH calls the setup.
public class SignaturesBenchmark extends JmhDefaults {
    @Param({"corretto", "bouncy-castle"})
    public String provider;

    private final byte[] message = JmhSamples.bytes(1, 93);
    private Signer signer;
    private SignatureVerifier verifier;
    private byte[] signature;

    static SignatureScheme accelerated() {
        CorrettoEd25519 corretto =
                Objects.requireNonNull(CorrettoEd25519.load(), "Corretto does not load on this platform");
        return new Ed25519Scheme(() -> corretto);
    }

    @Setup
    public void makeKeys() {
        SignatureScheme scheme = provider.equals("corretto") ? accelerated() : new Ed25519Scheme();
        signer = scheme.signer(JmhSamples.bytes(2, SignatureScheme.KEY_BYTES));
        verifier = scheme.verifier(signer.publicPart());
        signature = sign();
    }

    @Benchmark
    public byte[] sign() {
        return signer.sign(message);
    }

    @Benchmark
    public void verify() {
        if (!verifier.verify(message, signature)) {
            throw new IllegalStateException("A good signature was refused.");
        }
    }
}
