package io.quorate.crypto;

/** The signatures on votes and bundles. Signers and verifiers may be used by any thread. */
public interface SignatureScheme {
    /** The length of a private key, which is any random bytes, and of a public key. */
    int KEY_BYTES = 32;

    Signer signer(byte[] privateKey);

    /** A verifier that accepts nothing if the bytes are no usable key. */
    Verifier verifier(byte[] publicKey);
}
