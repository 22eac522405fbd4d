package io.quorate.crypto;

/** Signs messages with one private key. */
public interface Signer {
    /** What others verify with: a public key or, for a client's identity, its certificate. */
    byte[] publicPart();

    /** Returns a signature of at most 255 bytes. */
    byte[] sign(byte[] message);
}
