package io.quorate.execution.recovery;

import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaHost;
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

/**
 * Detects that this replica's results differ from its peers', as they do after a hardware fault or with a service that
 * is not deterministic. Replicas exchange marks, each of which is an instance and the running digest of all results up
 * to it.
 *
 * <p>This replica is outvoted only if f+1 peers agree on one other digest, and its own has fewer than f+1 supporters.
 * Faulty peers alone therefore cannot make it discard a correct state. If a quorum has reported and no single digest
 * has that support, nothing is discarded and the operator is told.
 */
final class DivergenceDetector {
    private static final Logger LOG = LoggerFactory.getLogger(DivergenceDetector.class);
    private static final int REMEMBERED = 4096;
    private static final long SEND_MILLIS = 500;

    /**
     * Half of a message's marks are the latest instances. The rest are multiples of this number, so that replicas at
     * different instances still have marks in common.
     */
    private static final int STRIDE = 64;

    private final ReplicaHost host;
    private final Digest clusterId;
    private final @Nullable Mark[] own = new Mark[REMEMBERED];
    private final Map<Integer, List<Mark>> theirs = new TreeMap<>();
    private long viewNumber;
    private long latest = -1;
    private long sendMillis = Long.MIN_VALUE;
    private boolean news;
    private String deadlock = "";

    DivergenceDetector(ReplicaHost host, Digest clusterId) {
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

    /** Describes a disagreement in which no side can be shown to be right. It is empty if there is none. */
    String deadlock() {
        return deadlock;
    }

    /**
     * Sends and compares marks twice a second. If this replica is outvoted, returns where its results began to differ.
     */
    @Nullable
    String onTick(View view) {
        // In a new view an id may belong to another replica. The marks of learners never count.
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
