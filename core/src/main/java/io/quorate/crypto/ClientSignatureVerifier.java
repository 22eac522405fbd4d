package io.quorate.crypto;

/**
 * Verifies that a message was signed by a client whom the cluster's authority has certified. It is an interface so that
 * the simulator can use cheaper signatures.
 */
public interface ClientSignatureVerifier {
    /**
     * Whether the authority issued this certificate to the client of this name, and the certificate's key signed the
     * message. All replicas must reach the same answer, so it reads no clock and leaves expiry dates to the transport.
     * It never throws.
     */
    boolean vouchesFor(String name, byte[] certificate, byte[] message, byte[] signature);
}
