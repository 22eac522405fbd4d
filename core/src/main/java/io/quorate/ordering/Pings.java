package io.quorate.ordering;

import io.quorate.message.PeerMessage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import java.util.random.RandomGenerator;

/** The pings that one peer has yet to answer. Their nonces cannot be guessed, so no answer can come early. */
final class Pings {
    /** As many as are sent within the longest round trip. */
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

    /** The round trip, unless no ping with this nonce is open. */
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
