package io.quorate.crypto;

/** The signature algorithm for votes and bundles of requests. Its signers and verifiers are thread-safe. */
public interface SignatureScheme {
    /** The length of a private key, which is any random bytes, and of a public key. */
    int KEY_BYTES = 32;

    Signer signer(byte[] privateKey);

    /** Returns a verifier for this key. If the bytes are not a valid key, it rejects every signature. */
    SignatureVerifier verifier(byte[] publicKey);
}
