package io.quorate.ordering.pending;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The order in which bundles are proposed by the leader and timed by followers. Identities take turns, and within an
 * identity the bundle that has waited longest comes first. So an identity gains nothing by opening more sessions.
 *
 * <p>An identity keeps its place until its first bundle leaves. A leader therefore cannot hide a bundle that it ignores
 * by serving the identity's other sessions.
 */
final class RoundRobinOrder {
    private final Map<String, NavigableSet<WaitingBundle>> byParty = new LinkedHashMap<>();
    private long lastTicket;

    boolean isEmpty() {
        return byParty.isEmpty();
    }

    /** The bundle whose turn it is. The order must not be empty. */
    WaitingBundle front() {
        return byParty.values().iterator().next().first();
    }

    /** Puts the bundle behind the others of its identity. */
    void add(WaitingBundle waiting) {
        remove(waiting);
        waiting.ticket = ++lastTicket;
        byParty.computeIfAbsent(waiting.party, first -> new TreeSet<>(Comparator.comparingLong(each -> each.ticket)))
                .add(waiting);
    }

    /**
     * Puts a bundle that a peer has forwarded ahead of its identity's other bundles, but behind those that were
     * forwarded earlier. The peer is timing this bundle, and may never have received the others.
     */
    void prioritize(WaitingBundle waiting) {
        NavigableSet<WaitingBundle> queue = byParty.get(waiting.party);
        if (queue != null && waiting.ticket > 0) {
            queue.remove(waiting);
            waiting.ticket = Long.MIN_VALUE + ++lastTicket;
            queue.add(waiting);
        }
    }

    void remove(WaitingBundle waiting) {
        NavigableSet<WaitingBundle> queue = byParty.get(waiting.party);
        if (queue == null || !waiting.hasTurn()) {
            return;
        }
        boolean wasFirst = queue.first().equals(waiting);
        queue.remove(waiting);
        waiting.ticket = 0;
        if (wasFirst) {
            byParty.remove(waiting.party);
            if (!queue.isEmpty()) {
                byParty.put(waiting.party, queue);
            }
        }
    }

    /** Returns the first bundle of each identity, then the second of each, and so on, up to the given number. */
    List<WaitingBundle> first(int most) {
        List<WaitingBundle> chosen = new ArrayList<>();
        Deque<Iterator<WaitingBundle>> queues = new ArrayDeque<>();
        for (Iterator<NavigableSet<WaitingBundle>> each = byParty.values().iterator();
                each.hasNext() && queues.size() < most; ) {
            queues.add(each.next().iterator());
        }
        while (!queues.isEmpty() && chosen.size() < most) {
            Iterator<WaitingBundle> queue = queues.removeFirst();
            chosen.add(queue.next());
            if (queue.hasNext()) {
                queues.add(queue);
            }
        }
        return chosen;
    }
}
