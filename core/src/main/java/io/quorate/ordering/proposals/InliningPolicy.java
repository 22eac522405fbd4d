package io.quorate.ordering.proposals;

import java.util.HashMap;
import java.util.Map;

/**
 * Remembers which followers have had to fetch which identities' bundles, so that the leader sends them the next ones
 * inside its proposals. A fetch delays the instance, and a client can cause one by not sending its bundle to a
 * follower.
 *
 * <p>The record is kept for each identity, since a client can open any number of sessions. It is kept for each
 * follower, so that a faulty follower which fetches for no reason costs the leader only one more copy of each batch.
 */
final class InliningPolicy {
    /**
     * A second fetch within this time starts inlining, which then lasts this long. A single fetch does not, because
     * correct clients are sometimes late too.
     */
    private static final long FIRST_MILLIS = 5000;

    /** A fetch soon after inlining has ended starts it again for twice as long, up to this limit. */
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
