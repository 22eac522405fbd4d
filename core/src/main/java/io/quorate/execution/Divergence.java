package io.quorate.execution;

import io.quorate.crypto.Digest;
import io.quorate.host.Host;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.Mark;
import io.quorate.message.PeerMessage.Marks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares this replica's running digest of results with its peers'. */
final class Divergence {
    private static final Logger LOG = LoggerFactory.getLogger(Divergence.class);
    private static final int REMEMBERED = 4096;
    private static final long SEND_MILLIS = 500;

    /** Half of a message is the latest instances; the rest are multiples of this, which all replicas come to share. */
    private static final int STRIDE = 64;

    private final Host host;
    private final Digest clusterId;
    private final @Nullable Mark[] own = new Mark[REMEMBERED];
    private final Map<Integer, List<Mark>> theirs = new TreeMap<>();
    private long viewNumber;
    private long latest = -1;
    private long sendMillis = Long.MIN_VALUE;
    private boolean news;
    private String deadlock = "";

    Divergence(Host host, Digest clusterId) {
        this.host = host;
        this.clusterId = clusterId;
    }

    void record(long instance, Digest results) {
        own[(int) (instance % REMEMBERED)] = new Mark(instance, results);
        latest = instance;
        news = true;
    }

    /** Forgets the marks of a state that is being replaced. */
    void clear() {
        Arrays.fill(own, null);
        latest = -1;
    }

    void onMarks(int peer, Marks marks) {
        if (marks.clusterId().equals(clusterId)) {
            news |= !marks.marks().equals(theirs.put(peer, marks.marks()));
        }
    }

    /** Empty unless the replicas disagree and no side can be shown to be right. */
    String deadlock() {
        return deadlock;
    }

    /** Exchanges marks now and then. Returns where this replica parted from the rest, if f+1 of them outvote it. */
    @Nullable
    String onTick(View view) {
        // An id may have passed to another replica, and a learner's word counts for nothing.
        if (view.number() != viewNumber) {
            viewNumber = view.number();
            theirs.clear();
        }
        theirs.keySet().retainAll(view.ids());
        if (host.now() < sendMillis) {
            return null;
        }
        sendMillis = host.now() + SEND_MILLIS;
        host.network().broadcast(new Marks(clusterId, recent()));
        boolean changed = news;
        news = false;
        return changed ? compare(view.quorum()) : null;
    }

    private List<Mark> recent() {
        List<Mark> marks = new ArrayList<>();
        for (long instance = latest; marks.size() < Marks.MOST; ) {
            Mark mark = find(instance);
            if (mark == null) {
                break;
            }
            marks.add(mark);
            instance = marks.size() < Marks.MOST / 2 ? instance - 1 : Math.floorDiv(instance - 1, STRIDE) * STRIDE;
        }
        return marks;
    }

    private @Nullable Mark find(long instance) {
        Mark mark = instance < 0 ? null : own[(int) (instance % REMEMBERED)];
        return mark != null && mark.instance() == instance ? mark : null;
    }

    private @Nullable String compare(Quorum quorum) {
        Map<Long, Map<Integer, Digest>> claims = new TreeMap<>();
        theirs.forEach((peer, marks) ->
                marks.forEach(mark -> claims.computeIfAbsent(mark.instance(), instance -> new TreeMap<>())
                        .put(peer, mark.results())));
        long agreed = -1;
        for (Map.Entry<Long, Map<Integer, Digest>> at : claims.entrySet()) {
            Mark mine = find(at.getKey());
            if (mine == null) {
                continue;
            }
            Collection<Digest> others = at.getValue().values();
            boolean supported = quorum.outnumbersFaults(Collections.frequency(others, mine.results()) + 1);
            long rivals = others.stream()
                    .distinct()
                    .filter(digest -> !digest.equals(mine.results()))
                    .filter(digest -> quorum.outnumbersFaults(Collections.frequency(others, digest)))
                    .count();
            if (supported && rivals == 0) {
                agreed = mine.instance();
                deadlock = "";
            } else if (!supported && rivals == 1) {
                return agreed == mine.instance() - 1
                        ? "at instance " + mine.instance()
                        : (agreed < 0 ? "" : "after instance " + agreed + " and ") + "by instance " + mine.instance();
            } else if (quorum.reachedBy(withSelf(at.getValue().keySet()))) {
                reportDeadlock(mine.instance());
                return null;
            }
        }
        return null;
    }

    private List<Integer> withSelf(Set<Integer> peers) {
        return Stream.concat(peers.stream(), Stream.of(host.self())).toList();
    }

    private void reportDeadlock(long instance) {
        if (deadlock.isEmpty()) {
            deadlock = "the replicas' results differ by instance " + instance + " and no one state has the support of"
                    + " f+1, so the service is probably not deterministic; nothing has been discarded";
            LOG.error("Replica {}: {}", host.self(), deadlock);
        }
    }
}
