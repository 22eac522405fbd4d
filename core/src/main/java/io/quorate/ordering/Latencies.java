package io.quorate.ordering;

import io.quorate.host.Host;
import io.quorate.membership.Quorum;
import io.quorate.message.PeerMessage;
import java.util.Map;
import java.util.TreeMap;

/** How long the network and the disks take, measured in a way that no leader can influence. */
final class Latencies {
    private static final long PING_MILLIS = 200;

    /** A peer that misses more pings in a row is no longer counted on for a quorum. */
    private static final int MOST_UNANSWERED = 5;

    /** A running mean, which the clock's whole milliseconds do not bias. */
    private static final class Mean {
        double millis = Double.NaN;
        int unanswered;

        void add(double sample) {
            unanswered = 0;
            millis = Double.isNaN(millis) ? sample : millis + (sample - millis) / 8;
        }
    }

    private final Host host;
    private final Mean ownSync = new Mean();

    /** For each peer, the round trip through its ordering thread plus the sync time that it reports. */
    private final Map<Integer, Mean> peers = new TreeMap<>();

    private long pingMillis = Long.MIN_VALUE;
    private long timedTicket;
    private long timedMillis;

    Latencies(Host host) {
        this.host = host;
        ownSync.add(0);
    }

    /** Times one sync after another. */
    void watch(Journal journal) {
        if (timedTicket > 0 && journal.isSynced(timedTicket)) {
            ownSync.add((double) (host.now() - timedMillis));
            timedTicket = 0;
        }
        if (timedTicket == 0 && !journal.isSynced(journal.wanted())) {
            timedTicket = journal.wanted();
            timedMillis = host.now();
        }
    }

    /** To be called while there is work, so that an idle cluster stays quiet. */
    void refresh() {
        if (host.now() >= pingMillis) {
            pingMillis = host.now() + PING_MILLIS;
            peers.values().removeIf(mean -> ++mean.unanswered > MOST_UNANSWERED);
            host.network().broadcast(new PeerMessage.Ping(host.now()));
        }
    }

    void onPing(int peer, PeerMessage.Ping ping) {
        host.network().send(peer, new PeerMessage.Pong(ping.sentMillis(), Math.round(ownSync.millis * 1000)));
    }

    void onPong(int peer, PeerMessage.Pong pong) {
        double sample = Math.max(0, (double) host.now() - (double) pong.sentMillis()) + pong.syncMicros() / 1000.0;
        peers.computeIfAbsent(peer, id -> new Mean())
                .add(Math.min(sample, (double) host.settings().timeoutMillis()));
    }

    /** What the slowest of the fastest quorum takes, which liars cannot raise. Infinite until a quorum has answered. */
    double quorumMillis(Quorum quorum) {
        return Math.max(
                ownSync.millis,
                peers.values().stream()
                        .mapToDouble(mean -> mean.millis)
                        .sorted()
                        .skip(Math.max(0, quorum.n() - quorum.f() - 2))
                        .findFirst()
                        .orElse(Double.POSITIVE_INFINITY));
    }
}
