package io.quorate.crypto;

/** The cluster's certificate authority, as replicas check against it. */
public interface Authority {
    /**
     * Whether the authority issued this certificate to the client of this name, whose key then signed the message. All
     * replicas must agree, so no clock is read: validity dates are for the transport to check. Never throws.
     */
    boolean vouchesFor(String name, byte[] certificate, byte[] message, byte[] signature);
}
