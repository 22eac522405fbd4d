package io.quorate.host;

import io.quorate.crypto.Digest;

/**
 * Identifies one client connection, and the identity that its TLS certificate proved.
 *
 * @param connection a number that is never used twice in one run of a replica
 * @param identity the name in the client's certificate
 * @param key the digest of the key in that certificate
 */
public record ClientConnectionId(long connection, String identity, Digest key) {}
