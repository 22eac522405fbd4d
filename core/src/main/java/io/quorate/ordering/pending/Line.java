package io.quorate.ordering.pending;

import io.quorate.crypto.Digest;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One session's waiting bundles. */
final class Line {
    final NavigableMap<Long, Waiting> byNumber = new TreeMap<>();

    /** Without signatures: what each replica last forwarded for this session. */
    final Map<Integer, Digest> forwarded = new HashMap<>();

    int forwarders(Digest bundle) {
        return Collections.frequency(forwarded.values(), bundle);
    }
}
