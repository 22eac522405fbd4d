package io.quorate.ordering;

import io.quorate.host.Host;
import io.quorate.ledger.AgreedClock;
import io.quorate.ledger.Ledger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps agreed time up with the service's timers, since it passes only with instances. A leader that ignores a timer
 * is asked for a batch, and replaced like any other that leaves a needed instance undecided. So is one whose batches
 * carry a time that is further back than followers tolerate. It also asks for a batch when the cluster has been idle
 * for minutes, and when the clocks have been set back.
 */
final class Alarm {
    private final Host host;
    private final Latencies latencies;
    private boolean due;
    private boolean late;
    private boolean behindAtDecision;

    /** Agreed time less the monotonic clock, at the last decision. */
    private @Nullable Long offsetMillis;

    Alarm(Host host, Latencies latencies) {
        this.host = host;
        this.latencies = latencies;
    }

    /**
     * Looks only at ticks, so that timers cause at most one instance a tick.
     *
     * @param announcementMillis the agreed time that this replica waits for to announce its heap
     */
    void onTick(Ledger ledger, long timerMillis, long announcementMillis) {
        boolean unserved = timerMillis > ledger.agreedMillis();
        long dueMillis = Math.min(
                unserved ? timerMillis : Long.MAX_VALUE,
                announcementMillis > ledger.agreedMillis() ? announcementMillis : Long.MAX_VALUE);
        if (ledger.instance() > 0) {
            dueMillis = Math.min(dueMillis, ledger.agreedMillis() + AgreedClock.IDLE_BATCH_MILLIS);
        }
        long clockMillis = host.clock().wallMillis() + ledger.clock().leadMillis();
        boolean setBack = Dates.isFarAhead(host, ledger);
        long elapsedMillis = offsetMillis == null ? clockMillis : host.now() + offsetMillis;
        // Or one replica whose clock is ahead would keep an idle cluster busy.
        long expectedMillis = setBack ? elapsedMillis : Math.min(clockMillis, elapsedMillis);
        due = clockMillis >= dueMillis || setBack;
        // A clock that was as far behind at the last decision is wrong by itself, and another batch would not help.
        late = expectedMillis - latencies.timeoutMillis() / 2 > dueMillis || (setBack && !behindAtDecision);
    }

    void onDecided(Ledger ledger) {
        offsetMillis = ledger.agreedMillis() - host.now();
        behindAtDecision = Dates.isFarAhead(host, ledger);
        due = false;
        late = false;
    }

    /** Whether a batch that is proposed now would serve a timer. */
    boolean isDue() {
        return due;
    }

    /** Whether to ask the leader for a batch. Its own execution may be too far behind to know of the timer. */
    boolean isLate() {
        return late;
    }
}
