package io.quorate.host;

/**
 * A client's connection.
 *
 * @param connection never used twice in one run of a replica
 * @param identity the name in the client's certificate
 */
public record Caller(long connection, String identity) {}
