package io.quorate.ordering;

import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps agreed time up with the service's timers, since it passes only with instances. A leader that ignores a timer
 * is asked for a batch, and replaced like any other that leaves a needed instance undecided. So is one whose batches
 * carry a time that is further back than followers tolerate.
 */
final class Alarm {
    private final Host host;
    private final Latencies latencies;
    private boolean due;
    private boolean late;

    /** Agreed time less the monotonic clock, at the last decision. */
    private @Nullable Long offsetMillis;

    Alarm(Host host, Latencies latencies) {
        this.host = host;
        this.latencies = latencies;
    }

    /** Looks only at ticks, so that timers cause at most one instance a tick. */
    void onTick(Ledger ledger, Outlet.Executed executed) {
        boolean unserved = executed.dueMillis() > ledger.agreedMillis();
        long wallMillis = host.clock().wallMillis();
        // Or one replica whose clock is ahead would keep an idle cluster busy.
        long expectedMillis = offsetMillis == null ? wallMillis : Math.min(wallMillis, host.now() + offsetMillis);
        due = unserved && wallMillis >= executed.dueMillis();
        late = unserved && expectedMillis - latencies.timeoutMillis() / 2 > executed.dueMillis();
    }

    void onDecided(Ledger ledger) {
        offsetMillis = ledger.agreedMillis() - host.now();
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
