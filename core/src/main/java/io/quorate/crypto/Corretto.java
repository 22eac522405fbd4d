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

/** Native Ed25519, if the application has the Amazon Corretto Crypto Provider. It is never installed in the JVM. */
public final class Corretto {
    private static final Logger LOG = LoggerFactory.getLogger(Corretto.class);
    private static final String PROVIDER = "com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider";
    private static final String ALGORITHM = "Ed25519";

    /** What RFC 8410 puts before a bare key. */
    private static final String PKCS8_PREFIX = "302e020100300506032b657004220420";

    private static final String X509_PREFIX = "302a300506032b6570032100";

    private final Provider provider;

    private Corretto(Provider provider) {
        this.provider = provider;
    }

    /** Takes some hundred milliseconds. Absent if the library is missing, or does not work on this platform. */
    public static @Nullable Corretto load() {
        try {
            Corretto loaded = new Corretto(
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

    /** For one thread at a time. */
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

    /** For one thread at a time. Whatever it cannot handle, it does not accept. */
    Verifier verifier(byte[] publicKey) {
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
