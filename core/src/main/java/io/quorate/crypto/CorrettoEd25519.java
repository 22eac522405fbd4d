package io.quorate.crypto;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Provider;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Signs and verifies Ed25519 with the native Amazon Corretto Crypto Provider, if that is on the class path. The
 * provider is never registered with the JVM, so the application's own cryptography is unaffected.
 */
public final class CorrettoEd25519 {
    private static final Logger LOG = LoggerFactory.getLogger(CorrettoEd25519.class);
    private static final String PROVIDER = "com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider";
    private static final String ALGORITHM = "Ed25519";

    /** The bytes that RFC 8410 puts before a raw private key. The next constant is the same for a public key. */
    private static final String PKCS8_PREFIX = "302e020100300506032b657004220420";

    private static final String X509_PREFIX = "302a300506032b6570032100";

    private final Provider provider;

    private CorrettoEd25519(Provider provider) {
        this.provider = provider;
    }

    /**
     * Loads the provider and tests it against Bouncy Castle, which takes some hundred milliseconds. Returns null if it
     * is missing or does not work on this platform.
     */
    public static @Nullable CorrettoEd25519 load() {
        try {
            CorrettoEd25519 loaded = new CorrettoEd25519(
                    (Provider) Class.forName(PROVIDER).getField("INSTANCE").get(null));
            byte[] bytes = new byte[SignatureScheme.KEY_BYTES];
            Signer reference = new Ed25519Scheme().signer(bytes);
            byte[] signature = loaded.signer(bytes).apply(bytes);
            boolean works = Arrays.equals(signature, reference.sign(bytes))
                    && loaded.verifier(reference.publicPart()).verify(bytes, signature);
            return works ? loaded : null;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            LOG.debug("Signatures stay with Bouncy Castle: {}", e.toString());
            return null;
        }
    }

    /** Returns a function that signs. It is not thread-safe. */
    UnaryOperator<byte[]> signer(byte[] privateKey) {
        Signature engine;
        try {
            engine = Signature.getInstance(ALGORITHM, provider);
            engine.initSign(KeyFactory.getInstance(ALGORITHM)
                    .generatePrivate(new PKCS8EncodedKeySpec(wrap(PKCS8_PREFIX, privateKey))));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Corretto takes no Ed25519 key", e);
        }
        return message -> {
            try {
                engine.update(message);
                return engine.sign();
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException("Corretto cannot sign", e);
            }
        };
    }

    /** Returns a verifier that rejects any input which the provider cannot handle. It is not thread-safe. */
    SignatureVerifier verifier(byte[] publicKey) {
        Signature engine;
        try {
            engine = Signature.getInstance(ALGORITHM, provider);
            engine.initVerify(KeyFactory.getInstance(ALGORITHM)
                    .generatePublic(new X509EncodedKeySpec(wrap(X509_PREFIX, publicKey))));
        } catch (GeneralSecurityException | RuntimeException e) {
            return (message, signature) -> false;
        }
        return (message, signature) -> {
            try {
                engine.update(message);
                return engine.verify(signature);
            } catch (GeneralSecurityException | RuntimeException e) {
                return false;
            }
        };
    }

    private static byte[] wrap(String prefix, byte[] key) {
        return org.bouncycastle.util.Arrays.concatenate(HexFormat.of().parseHex(prefix), key);
    }
}
