package io.quorate.ordering.proposals;

import io.quorate.host.ReplicaHost;
import io.quorate.ledger.AgreedClock;
import io.quorate.ledger.Ledger;
import io.quorate.ordering.peers.PeerLatencies;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a batch is needed although no request is waiting. Agreed time advances only with decided batches, so one
 * is needed when a service's timer is due, a session expires, a replica may announce a new heap, the cluster has been
 * idle for minutes, or the clocks have been set back.
 *
 * <p>The leader proposes as soon as a batch is {@linkplain #isDue due}. A follower asks for one when it is {@linkplain
 * #isLate late}, and a leader that ignores this is replaced like any other that leaves a needed instance undecided.
 */
public final class EmptyBatchTimer {
    private final ReplicaHost host;
    private final PeerLatencies latencies;
    private boolean due;
    private boolean late;
    private boolean behindAtDecision;

    /** Agreed time minus this replica's monotonic clock, at the last decision. */
    private @Nullable Long offsetMillis;

    public EmptyBatchTimer(ReplicaHost host, PeerLatencies latencies) {
        this.host = host;
        this.latencies = latencies;
    }

    /**
     * Works out whether a batch is due or late. This happens only at ticks, so timers cause at most one instance in
     * each tick.
     *
     * @param timerMillis the agreed time at which execution's next timer is due
     * @param announcementMillis the agreed time from which this replica may announce its heap
     */
    public void onTick(Ledger ledger, long timerMillis, long announcementMillis) {
        boolean unserved = timerMillis > ledger.agreedMillis();
        long dueMillis = Math.min(
                unserved ? timerMillis : Long.MAX_VALUE,
                announcementMillis > ledger.agreedMillis() ? announcementMillis : Long.MAX_VALUE);
        if (ledger.instance() > 0) {
            dueMillis = Math.min(dueMillis, ledger.agreedMillis() + AgreedClock.IDLE_BATCH_MILLIS);
        }
        long clockMillis = host.clock().wallMillis() + ledger.clock().leadMillis();
        boolean setBack = BatchDateRules.isFarAhead(host, ledger);
        long elapsedMillis = offsetMillis == null ? clockMillis : host.now() + offsetMillis;
        // Lateness is limited by the time that has really passed since the last decision. Otherwise one replica whose
        // clock is ahead would keep an idle cluster busy.
        long expectedMillis = setBack ? elapsedMillis : Math.min(clockMillis, elapsedMillis);
        due = clockMillis >= dueMillis || setBack;
        // If this clock was already far behind the date at the last decision, it is this clock that is wrong, and
        // another batch would not help.
        late = expectedMillis - latencies.timeoutMillis() / 2 > dueMillis || (setBack && !behindAtDecision);
    }

    public void onDecided(Ledger ledger) {
        offsetMillis = ledger.agreedMillis() - host.now();
        behindAtDecision = BatchDateRules.isFarAhead(host, ledger);
        due = false;
        late = false;
    }

    /** Whether a batch that is proposed now would bring agreed time to a moment that something is waiting for. */
    public boolean isDue() {
        return due;
    }

    /** Whether to ask the leader for a batch. The leader's own execution may be too far behind to know of the timer. */
    public boolean isLate() {
        return late;
    }
}
