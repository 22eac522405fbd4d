package io.quorate.ordering.suspicion;

import io.quorate.accounting.DecayingDebt;
import io.quorate.crypto.Digest;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.ordering.peers.PeerLatencies;
import io.quorate.ordering.pending.PendingBundles;
import io.quorate.protocol.batch.Batch;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Detects a leader that orders requests slowly, or starves one client, while staying just within the timeout.
 *
 * <p>A follower expects the bundle whose turn it is to be ordered within two instances, not counting batches that were
 * too full to hold it. Each instance is allowed the time that the network, the disks and the batch's size explain. Time
 * beyond that is added to the leader's debt, and time saved pays it off. At three timeouts of debt the leader is
 * accused.
 *
 * <p>A faulty client could cause debt by not sending its bundle to the leader. So from one timeout of debt on, the
 * follower forwards the bundle to the leader itself, and counts only the time since then.
 *
 * <p>A follower that lags learns of decisions late. So a wait ends when the follower first knew that a correct peer had
 * decided the bundle's instance. Peers' claims can thus show that the leader was in time, but they never stop the
 * clock.
 *
 * <p>The allowance for an instance is 3 ms, plus 0.25 ms for each bundle and 20 ms for each megabyte, plus three times
 * the round trip and sync of the slowest member that counts. The leader and the f-1 slowest others do not count, unless
 * f is 0.
 */
final class SlowLeaderDetector {
    private static final double LEAST_MILLIS = 3;

    /**
     * How many times the measured round trip and sync an instance is allowed. It needs one and a half round trips and
     * one sync.
     */
    private static final double ROUND_TRIPS = 3;

    private static final double BUNDLE_MILLIS = 0.25;
    private static final double BYTES_PER_MILLI = 50_000;
    private static final int TIMEOUTS_OF_DEBT = 3;

    /** If the next leader is accused within this time too, the allowance is probably too small, and it is doubled. */
    private static final long RELAPSE_MILLIS = 60_000;

    /** How long a doubling of the allowance lasts. */
    private static final long LENIENCY_MILLIS = 600_000;

    /**
     * The fraction of all time that is excused for fetching bundles, since a client can force a follower to fetch from
     * a correct leader.
     */
    private static final double FETCHING_PART = 0.1;

    private static final double FETCHING_BURST_MILLIS = 500;
    private static final int REMEMBERED_CLAIMS = 64;

    private final ReplicaHost host;
    private final PendingBundles pending;
    private final PeerLatencies latencies;
    private final DecayingDebt excused;

    /** When each instance beyond this replica's own was first known to be decided. */
    private final NavigableMap<Long, Long> vouchedMillis = new TreeMap<>();

    /** The bundle that is being timed. */
    private @Nullable Digest awaited;

    private long orderedMillis;
    private long sinceMillis;
    private double allowedMillis;
    private int instances;
    private boolean handedOver;
    private double debtMillis;
    private double latencyMillis = Double.POSITIVE_INFINITY;
    private int judged;
    private boolean busy;
    private boolean accused;
    private long accusedMillis;
    private int accusations;

    SlowLeaderDetector(ReplicaHost host, PendingBundles pending, PeerLatencies latencies) {
        this.host = host;
        this.pending = pending;
        this.latencies = latencies;
        excused = new DecayingDebt(FETCHING_PART, host.now());
    }

    /** Starts or ends the timing of the bundle whose turn it is. A follower calls it after each burst of input. */
    void watch(int leader) {
        judged = leader;
        Digest front = pending.front();
        if (awaited != null && !awaited.equals(front)) {
            settle();
        }
        if (front == null) {
            return;
        }
        busy = true;
        if (awaited == null) {
            awaited = front;
            restart();
        }
        if (!handedOver && !accused && debtMillis >= timeoutMillis() && pending.handOverFront(leader)) {
            handedOver = true;
            restart();
        }
    }

    private void restart() {
        sinceMillis = host.now();
        orderedMillis = Long.MAX_VALUE;
        allowedMillis = 0;
        instances = 0;
    }

    /**
     * Adds a decided batch's allowance to the current wait. Call it before the batch's bundles leave the pool.
     *
     * @param fetchMillis how long this replica waited for bundles of it that it had to fetch
     */
    void onDecided(Batch batch, long fetchMillis) {
        Map.Entry<Long, Long> vouched = vouchedMillis.ceilingEntry(batch.instance());
        if (vouched != null && awaited != null && batch.header().bundles().contains(awaited)) {
            orderedMillis = Math.max(sinceMillis, vouched.getValue());
        }
        vouchedMillis.headMap(batch.instance(), true).clear();
        if (fetchMillis > 0) {
            double excuse = Math.min((double) fetchMillis, FETCHING_BURST_MILLIS - excused.owed(host.now()));
            excused.charge(host.now(), excuse, FETCHING_BURST_MILLIS);
            allowedMillis += excuse;
        }
        if (awaited != null && (++instances <= 2 || pending.isCrowdedOutOf(batch))) {
            double millis = LEAST_MILLIS
                    + ROUND_TRIPS * latencyMillis
                    + batch.bundles().size() * BUNDLE_MILLIS
                    + batch.size() / BYTES_PER_MILLI;
            allowedMillis += Math.scalb(millis, Math.max(0, accusations - 1));
        }
    }

    private void settle() {
        // A single wait adds at most one timeout. A longer one may be a pause of this replica's own process, and the
        // ordinary timeout deals with it if it is not.
        long waitedMillis = Math.min(host.now(), orderedMillis) - sinceMillis;
        double charge = Math.min((double) waitedMillis - allowedMillis, timeoutMillis());
        double most = handedOver ? Double.MAX_VALUE : Math.max(debtMillis, timeoutMillis());
        debtMillis = Math.max(0, Math.min(debtMillis + charge, most));
        awaited = null;
        handedOver = false;
    }

    /** Abandons the current wait after a state transfer, which leaves no record of when the bundle was ordered. */
    void onSkipped() {
        awaited = null;
        handedOver = false;
    }

    /**
     * Returns whether the leader has been too slow. Time for which this replica's own disk is behind does not count.
     *
     * @param vouched an instance that a correct peer has decided
     */
    boolean onTick(boolean diskBehind, long vouched) {
        if (diskBehind) {
            restart();
        }
        vouchedMillis.putIfAbsent(vouched, host.now());
        if (vouchedMillis.size() > REMEMBERED_CLAIMS) {
            vouchedMillis.pollFirstEntry();
        }
        if (busy) {
            busy = awaited != null;
            latencies.refresh();
            latencyMillis = latencies.stepMillis(judged);
        }
        long quietMillis = host.now() - accusedMillis;
        if (accusations > 0 && quietMillis > (accusations == 1 ? RELAPSE_MILLIS : LENIENCY_MILLIS)) {
            accusations--;
            accusedMillis = host.now();
        }
        if (!accused && debtMillis >= TIMEOUTS_OF_DEBT * timeoutMillis()) {
            accused = true;
            accusations++;
            accusedMillis = host.now();
            host.count(CountedEvent.SLOW_LEADER);
        }
        return accused;
    }

    void onNewLeader() {
        awaited = null;
        handedOver = false;
        debtMillis = 0;
        accused = false;
    }

    private double timeoutMillis() {
        return (double) latencies.timeoutMillis();
    }
}
