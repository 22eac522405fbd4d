package io.quorate.client;

/** The values of the settings {@code request.max-bytes} and {@code session.timeout}. */
public record ClientSettings(int maxRequestBytes, long sessionTimeoutMillis) {}
