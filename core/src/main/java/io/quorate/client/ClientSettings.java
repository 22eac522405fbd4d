package io.quorate.client;

/** {@code request.max-bytes} and {@code session.timeout}. */
public record ClientSettings(int maxRequestBytes, long sessionTimeoutMillis) {}
