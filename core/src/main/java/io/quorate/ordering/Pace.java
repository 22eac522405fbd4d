package io.quorate.ordering;

import io.quorate.chain.Batch;
import io.quorate.crypto.Digest;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.ordering.pending.Pending;
import org.jspecify.annotations.Nullable;

/**
 * Finds out a leader that is slow, or starves a client, without ever reaching the timeout.
 *
 * <p>The longest-waiting bundle should be ordered within two instances, or after full batches. Each of those is allowed
 * what the network, the disks and its own size explain. Time beyond that is the leader's debt, and time saved pays it
 * off. A faulty client can keep a bundle from the leader, so past one timeout of debt the follower hands the bundle over
 * itself, and only the time from then on counts.
 */
final class Pace {
    private static final double LEAST_MILLIS = 3;

    /** An instance takes one and a half round trips and a sync. */
    private static final double ROUND_TRIPS = 3;

    private static final double BUNDLE_MILLIS = 0.25;
    private static final double BYTES_PER_MILLI = 50_000;
    private static final int TIMEOUTS_OF_DEBT = 3;

    /** If the next leader seems slow this soon too, it is the allowance that is wrong. */
    private static final long RELAPSE_MILLIS = 60_000;

    /** How long a doubling of the allowance lasts. */
    private static final long LENIENCY_MILLIS = 600_000;

    private final Host host;
    private final Pending pending;
    private final Latencies latencies;
    private @Nullable Digest awaited;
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

    Pace(Host host, Pending pending, Latencies latencies) {
        this.host = host;
        this.pending = pending;
        this.latencies = latencies;
    }

    /** For a follower, after each burst of input. */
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
        allowedMillis = 0;
        instances = 0;
    }

    /** Before the batch's bundles leave the pool. */
    void onDecided(Batch batch) {
        if (awaited != null && (++instances <= 2 || pending.isCrowdedOutOf(batch))) {
            double millis = LEAST_MILLIS
                    + ROUND_TRIPS * latencyMillis
                    + batch.bundles().size() * BUNDLE_MILLIS
                    + batch.size() / BYTES_PER_MILLI;
            allowedMillis += Math.scalb(millis, Math.max(0, accusations - 1));
        }
    }

    private void settle() {
        // One long wait may be this replica's own pause, and is the timeout's business.
        double charge = Math.min((double) (host.now() - sinceMillis) - allowedMillis, timeoutMillis());
        double most = handedOver ? Double.MAX_VALUE : Math.max(debtMillis, timeoutMillis());
        debtMillis = Math.max(0, Math.min(debtMillis + charge, most));
        awaited = null;
        handedOver = false;
    }

    /** Returns whether the leader has been too slow. Time for which this replica is itself behind does not count. */
    boolean onTick(boolean behind) {
        if (behind) {
            restart();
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
            host.count(Event.SLOW_LEADER);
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
