package io.quorate.ordering.peers;

import io.quorate.message.PeerMessage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import java.util.random.RandomGenerator;

/**
 * The pings that one peer has yet to answer. Their nonces are random, so the peer cannot answer a ping before it
 * arrives and so seem nearer than it is.
 */
final class UnansweredPings {
    /** How many pings are remembered, which is enough to span the longest round trip. */
    private static final int MOST = 64;

    private record Sent(long nonce, long atMillis) {}

    private final Deque<Sent> open = new ArrayDeque<>();
    private long lastMillis = Long.MIN_VALUE;

    boolean isDue(long nowMillis, long everyMillis) {
        return lastMillis <= nowMillis - everyMillis;
    }

    PeerMessage.Ping next(long nowMillis, RandomGenerator random) {
        lastMillis = nowMillis;
        if (open.size() == MOST) {
            open.removeFirst();
        }
        open.add(new Sent(random.nextLong(), nowMillis));
        return new PeerMessage.Ping(open.getLast().nonce());
    }

    /**
     * Closes the ping with this nonce and returns its round trip in milliseconds, or nothing if no such ping is open.
     */
    OptionalLong answer(long nonce, long nowMillis) {
        for (Sent sent : open) {
            if (sent.nonce() == nonce) {
                open.remove(sent);
                return OptionalLong.of(nowMillis - sent.atMillis());
            }
        }
        return OptionalLong.empty();
    }
}
