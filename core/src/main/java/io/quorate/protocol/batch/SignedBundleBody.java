package io.quorate.protocol.batch;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.crypto.SignatureVerifier;
import io.quorate.crypto.Signer;
import org.jspecify.annotations.Nullable;

/**
 * A bundle's encoded body and its signature. The body is hashed once, and that hash serves both the signature and the
 * bundle's digest.
 */
public final class SignedBundleBody implements Encodable {
    private static final int DOMAIN = 0x51424e31; // "QBN1", so that no other signature is valid for a bundle

    private final byte[] body;
    private final byte[] signature;
    private final @Nullable Digest bodyDigest;
    private final Digest digest;

    /**
     * The last check of the signature that passed, so that it is not repeated. It may have been made on the thread that
     * read the bundle.
     */
    private volatile @Nullable Check passed;

    private record Check(SignatureVerifier verifier, Digest clusterId) {}

    private SignedBundleBody(byte[] body, byte[] signature, @Nullable Digest bodyDigest, Digest digest) {
        this.body = body;
        this.signature = signature;
        this.bodyDigest = bodyDigest;
        this.digest = digest;
    }

    static SignedBundleBody sign(Encodable content, Digest clusterId, @Nullable Signer signer) {
        byte[] body = content.toBytes();
        Digest bodyDigest = Digest.of(body);
        return hashed(body, signer == null ? new byte[0] : signer.sign(message(clusterId, bodyDigest)), bodyDigest);
    }

    static SignedBundleBody decode(ByteReader reader, @Nullable Digest known) throws MalformedException {
        byte[] body = reader.getBytes();
        byte[] signature = reader.getBytes(255);
        return known == null
                ? hashed(body, signature, Digest.of(body))
                : new SignedBundleBody(body, signature, null, known);
    }

    private static SignedBundleBody hashed(byte[] body, byte[] signature, Digest bodyDigest) {
        return new SignedBundleBody(
                body,
                signature,
                bodyDigest,
                Digest.of(writer -> writer.put(bodyDigest).putRaw(signature)));
    }

    private static byte[] message(Digest clusterId, Digest bodyDigest) {
        Encodable message = writer -> writer.putInt(DOMAIN).put(clusterId).put(bodyDigest);
        return message.toBytes();
    }

    public boolean isSignedBy(SignatureVerifier verifier, Digest clusterId) {
        Check check = new Check(verifier, clusterId);
        if (!check.equals(passed)) {
            if (!verifier.verify(message(clusterId, bodyDigest == null ? Digest.of(body) : bodyDigest), signature)) {
                return false;
            }
            passed = check;
        }
        return true;
    }

    byte[] body() {
        return body;
    }

    Digest digest() {
        return digest;
    }

    int size() {
        return body.length + signature.length;
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putBytes(body).putBytes(signature);
    }

    @Override
    public String toString() {
        return digest.toString();
    }
}
