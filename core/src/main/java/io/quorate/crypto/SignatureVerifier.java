package io.quorate.crypto;

/** Verifies signatures against one public key. */
public interface SignatureVerifier {
    /** Whether this key signed the message. It returns false, and never throws, for malformed bytes. */
    boolean verify(byte[] message, byte[] signature);
}
