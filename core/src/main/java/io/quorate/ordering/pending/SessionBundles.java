package io.quorate.ordering.pending;

import io.quorate.crypto.Digest;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The waiting bundles of one session. */
final class SessionBundles {
    final NavigableMap<Long, WaitingBundle> byNumber = new TreeMap<>();

    /**
     * The bundle that each replica last forwarded for this session. When bundles are unsigned, one is believed only if
     * enough replicas forward it.
     */
    final Map<Integer, Digest> forwarded = new HashMap<>();

    int forwarders(Digest bundle) {
        return Collections.frequency(forwarded.values(), bundle);
    }
}
