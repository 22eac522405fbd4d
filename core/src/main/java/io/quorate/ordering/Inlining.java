package io.quorate.ordering;

import java.util.HashMap;
import java.util.Map;

/**
 * Remembers which followers have had to fetch which identities' bundles, so that the leader sends them the next ones
 * inside its proposals. A fetch holds an instance up, and a client can cause one by keeping its bundle from a follower.
 *
 * <p>It goes by identity, since sessions cost nothing to open. It goes by follower, so that a faulty one which fetches
 * for no reason costs the leader one copy of each batch and no more.
 */
final class Inlining {
    /** The second fetch within this time starts inlining, for as long. A correct client is late now and then too. */
    private static final long FIRST_MILLIS = 5000;

    /** A fetch soon after inlining has ended starts it again for twice as long, up to this. */
    private static final long LONGEST_MILLIS = 80_000;

    private record Key(int peer, String identity) {}

    /** The last fetch, and how long inlining lasts from then on. */
    private record Fetch(long instance, long atMillis, long inlineMillis) {}

    private final Map<Key, Fetch> fetches = new HashMap<>();

    void onFetched(int peer, String identity, long instance, long nowMillis) {
        Key key = new Key(peer, identity);
        Fetch last = fetches.get(key);
        if (last == null) {
            fetches.put(key, new Fetch(instance, nowMillis, 0));
        } else if (last.instance != instance && !isInlining(last, nowMillis)) {
            long millis = Math.min(LONGEST_MILLIS, Math.max(FIRST_MILLIS, 2 * last.inlineMillis));
            fetches.put(key, new Fetch(instance, nowMillis, millis));
        }
    }

    void onTick(long nowMillis) {
        fetches.values().removeIf(last -> nowMillis > last.atMillis + last.inlineMillis + FIRST_MILLIS);
    }

    boolean isEmpty() {
        return fetches.isEmpty();
    }

    boolean isWanted(int peer, String identity, long nowMillis) {
        Fetch last = fetches.get(new Key(peer, identity));
        return last != null && isInlining(last, nowMillis);
    }

    private static boolean isInlining(Fetch last, long nowMillis) {
        return nowMillis < last.atMillis + last.inlineMillis;
    }
}
