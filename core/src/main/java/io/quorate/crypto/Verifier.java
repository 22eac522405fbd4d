package io.quorate.crypto;

/** Holds a public key. */
public interface Verifier {
    /** False, never an exception, for any bytes that are not this key's signature. */
    boolean verify(byte[] message, byte[] signature);
}
