package io.quorate.ordering.peers;

import io.quorate.host.ReplicaHost;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage;
import io.quorate.message.RoundTrip;
import io.quorate.ordering.consensus.VoteJournal;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * Measures the round trips to the other members with pings, and learns from their answers how long their disks take to
 * sync. Timeouts and the judgement of a slow leader are based on these figures. The f slowest members are left out, so
 * faulty replicas cannot raise a figure by answering late.
 */
public final class PeerLatencies {
    private static final long BUSY_PING_MILLIS = 200;
    private static final long IDLE_PING_MILLIS = 1000;

    /**
     * A peer's measurements are dropped when it misses more than this many pings in a row, beyond those that may still
     * be on their way.
     */
    private static final int MOST_UNANSWERED = 5;

    private static final int RECENT = 9;
    private static final int NOBODY = -1;

    /**
     * How many answers a peer must have given before its round trip is reported. A process that has just started
     * answers slowly.
     */
    private static final int SETTLED = 3;

    /**
     * A bundle may wait for two instances, each of up to two round trips. The other two round trips allow for jitter.
     */
    private static final int ROUND_TRIPS_PER_TIMEOUT = 6;

    private static final class Measure {
        final Deque<Integer> recent = new ArrayDeque<>();
        int medianMillis;

        /**
         * The running mean of the round trip through the peer's ordering thread, plus the sync time that the peer
         * reports.
         */
        double meanMillis = Double.NaN;

        int unanswered;
    }

    private final ReplicaHost host;
    private final Map<Integer, UnansweredPings> pings = new TreeMap<>();
    private final Map<Integer, Measure> peers = new TreeMap<>();
    private List<RoundTrip> roundTrips = List.of();
    private boolean changed;
    private long roundTripMillis;
    private double ownSyncMillis;
    private long timedTicket;
    private long timedMillis;

    public PeerLatencies(ReplicaHost host) {
        this.host = host;
    }

    /**
     * Adds a sample to a running mean. A mean is used because it stays accurate although the clock counts only whole
     * milliseconds.
     */
    private static double mean(double before, double sample) {
        return Double.isNaN(before) ? sample : before + (sample - before) / 8;
    }

    /** Measures how long this replica's own syncs take, one sync at a time. Call it after each burst of input. */
    public void timeSyncs(VoteJournal journal) {
        if (timedTicket > 0 && journal.isSynced(timedTicket)) {
            ownSyncMillis = mean(ownSyncMillis, (double) (host.now() - timedMillis));
            timedTicket = 0;
        }
        if (timedTicket == 0 && !journal.isSynced(journal.wanted())) {
            timedTicket = journal.wanted();
            timedMillis = host.now();
        }
    }

    public void onTick() {
        ping(IDLE_PING_MILLIS);
        if (changed) {
            changed = false;
            List<Integer> members = host.known().get().ids();
            pings.keySet().retainAll(members);
            peers.keySet().retainAll(members);
            roundTrips = peers.entrySet().stream()
                    .filter(peer -> peer.getValue().recent.size() >= SETTLED)
                    .map(peer -> new RoundTrip(peer.getKey(), Collections.min(peer.getValue().recent)))
                    .toList();
            double millis = ofAllButF(measure -> measure.medianMillis, NOBODY);
            roundTripMillis = Double.isInfinite(millis) ? roundTripMillis : (long) millis;
        }
    }

    /** Pings at the faster rate. It is called only while there is work, so that an idle cluster stays nearly quiet. */
    public void refresh() {
        ping(BUSY_PING_MILLIS);
    }

    private void ping(long everyMillis) {
        for (Member member : host.known().get().members()) {
            if (member.id() == host.self()) {
                continue;
            }
            UnansweredPings sent = pings.computeIfAbsent(member.id(), id -> new UnansweredPings());
            Measure measure = peers.get(member.id());
            boolean unsettled = measure != null && measure.recent.size() < RECENT;
            if (sent.isDue(host.now(), unsettled ? BUSY_PING_MILLIS : everyMillis)) {
                host.network().send(member.id(), sent.next(host.now(), host.random()));
                if (measure != null
                        && ++measure.unanswered > MOST_UNANSWERED + measure.medianMillis / BUSY_PING_MILLIS) {
                    peers.remove(member.id());
                    changed = true;
                }
            }
        }
    }

    public void onPing(int peer, PeerMessage.Ping ping, long reached) {
        host.network().send(peer, new PeerMessage.Pong(ping.nonce(), Math.round(ownSyncMillis * 1000), reached));
    }

    /**
     * Takes the answer to a ping, and returns the time at which that ping was sent. It returns nothing if no such ping
     * is open.
     */
    public OptionalLong onPong(int peer, PeerMessage.Pong pong) {
        UnansweredPings sent = pings.get(peer);
        long now = host.now();
        OptionalLong millis = sent == null ? OptionalLong.empty() : sent.answer(pong.nonce(), now);
        if (millis.isEmpty()) {
            return millis;
        }
        onMeasured(peer, millis.getAsLong(), pong.syncMicros());
        return OptionalLong.of(now - millis.getAsLong());
    }

    public void onMeasured(int peer, long millis, long syncMicros) {
        Measure measure = peers.computeIfAbsent(peer, id -> new Measure());
        measure.unanswered = 0;
        measure.meanMillis = mean(measure.meanMillis, Math.min(millis + syncMicros / 1000.0, (double) timeoutMillis()));
        if (measure.recent.size() == RECENT) {
            measure.recent.removeFirst();
        }
        measure.recent.add((int) Math.min(millis, RoundTrip.LONGEST_MILLIS));
        measure.medianMillis = measure.recent.stream().sorted().toList().get((measure.recent.size() - 1) / 2);
        changed = true;
    }

    /**
     * The round trip to each member that answers, as of the last tick. Each is the least of the recent samples, so it
     * reflects distance and not load.
     */
    public List<RoundTrip> roundTrips() {
        return roundTrips;
    }

    /**
     * The round trip within which all but f members answer. While fewer than a quorum answer, it keeps its last value.
     */
    public long roundTripMillis() {
        return roundTripMillis;
    }

    /** The setting {@code leader.timeout}, or six round trips if that is longer. */
    public long timeoutMillis() {
        return Math.max(host.settings().timeoutMillis(), ROUND_TRIPS_PER_TIMEOUT * roundTripMillis);
    }

    /**
     * The time for one round trip and one sync, by which to judge this leader's speed. It is infinite until a quorum
     * has answered.
     *
     * <p>The leader counts as one of the f members that are left out. If the leader is faulty, the other faulty
     * replicas are then too few to raise the figure. If it is correct, the figure has to allow for a distant member,
     * because a nearby faulty one may answer pings and not vote. Where f is 0, nobody is left out.
     */
    public double stepMillis(int leader) {
        int leftOut = host.known().get().f() > 0 ? leader : NOBODY;
        return Math.max(ownSyncMillis, ofAllButF(measure -> measure.meanMillis, leftOut));
    }

    /**
     * The largest value among the members once the f slowest are left out. The nearest quorum would be a poor measure,
     * since with weights it may be much nearer than a correct leader is.
     */
    private double ofAllButF(ToDoubleFunction<Measure> millis, int leftOut) {
        View view = host.known().get();
        List<Integer> answering = view.ids().stream()
                .filter(id -> id == host.self() || peers.containsKey(id))
                .toList();
        if (!view.quorum().reachedBy(answering) || answering.equals(List.of(leftOut))) {
            return Double.POSITIVE_INFINITY;
        }
        double[] sorted = answering.stream()
                .filter(id -> id != leftOut || id == host.self())
                .map(peers::get)
                .mapToDouble(measure -> measure == null ? 0 : millis.applyAsDouble(measure))
                .sorted()
                .toArray();
        return sorted[Math.min(sorted.length, view.members().size() - view.f()) - 1];
    }
}
