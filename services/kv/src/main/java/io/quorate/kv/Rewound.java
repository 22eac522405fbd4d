package io.quorate.kv;

/**
 * What a rewind did.
 *
 * @param restored the keys that it put back or deleted
 * @param left the keys that the identity changed but someone else has written since, which still differ from before
 */
public record Rewound(long restored, long left) {}
