package io.quorate.crypto;

import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;

/**
 * Ed25519 signatures. Implementations differ on which unusual signatures are valid, and replicas must not, or a proof
 * that one accepts would be a forgery to another. So Bouncy Castle alone defines validity. The native Corretto
 * provider, if present, only speeds up the usual cases.
 */
public final class Ed25519Scheme implements SignatureScheme {
    private final Supplier<@Nullable CorrettoEd25519> accelerator;

    public Ed25519Scheme() {
        this(() -> null);
    }

    /** The supplier returns null until the native provider has loaded. It is asked again at each use until then. */
    public Ed25519Scheme(Supplier<@Nullable CorrettoEd25519> accelerator) {
        this.accelerator = accelerator;
    }

    @Override
    public Signer signer(byte[] privateKey) {
        return new PrivatePart(privateKey);
    }

    @Override
    public SignatureVerifier verifier(byte[] publicKey) {
        Ed25519.PublicPoint point =
                publicKey.length == KEY_BYTES ? Ed25519.validatePublicKeyPartialExport(publicKey, 0) : null;
        return point == null ? (message, signature) -> false : new PublicPart(publicKey, point);
    }

    private final class PrivatePart implements Signer {
        private final byte[] privateKey;
        private final byte[] publicKey = new byte[KEY_BYTES];
        private @Nullable UnaryOperator<byte[]> fast;

        PrivatePart(byte[] privateKey) {
            this.privateKey = privateKey;
            Ed25519.generatePublicKey(privateKey, 0, publicKey, 0);
        }

        @Override
        public byte[] publicPart() {
            return publicKey.clone();
        }

        @Override
        public synchronized byte[] sign(byte[] message) {
            CorrettoEd25519 corretto = fast == null ? accelerator.get() : null;
            if (corretto != null) {
                fast = corretto.signer(privateKey);
            }
            if (fast != null) {
                return fast.apply(message);
            }
            byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
            Ed25519.sign(privateKey, 0, publicKey, 0, message, 0, message.length, signature, 0);
            return signature;
        }
    }

    private final class PublicPart implements SignatureVerifier {
        private final byte[] publicKey;
        private final Ed25519.PublicPoint point;
        private @Nullable SignatureVerifier fast;

        PublicPart(byte[] publicKey, Ed25519.PublicPoint point) {
            this.publicKey = publicKey;
            this.point = point;
        }

        /**
         * Corretto's check is stricter than Bouncy Castle's, so only a signature that Corretto rejects is checked
         * again.
         */
        @Override
        public synchronized boolean verify(byte[] message, byte[] signature) {
            if (signature.length != Ed25519.SIGNATURE_SIZE) {
                return false;
            }
            CorrettoEd25519 corretto = fast == null ? accelerator.get() : null;
            if (corretto != null) {
                fast = corretto.verifier(publicKey);
            }
            return (fast != null && fast.verify(message, signature))
                    || Ed25519.verify(signature, 0, point, message, 0, message.length);
        }
    }
}
