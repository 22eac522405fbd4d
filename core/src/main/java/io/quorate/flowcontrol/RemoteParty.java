package io.quorate.flowcontrol;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A client's identity or a peer replica, as flow control sees it. The buffers, handshakes and pauses of all its
 * connections are charged to it. It outlives those connections, so reconnecting or opening more of them evades no
 * limit. All times must come from one monotonic clock. Thread-safe.
 */
public final class RemoteParty {
    private final FlowControl.Pools pools;
    private final FairSharePool.Holder arriving;
    private final FairSharePool.Holder leaving;
    private final FairSharePool.Holder clients;
    private final FairSharePool.Holder visitors;
    private final BurstRateLimit handshakes;
    private final AtomicLong pausedUntilMillis = new AtomicLong(Long.MIN_VALUE);

    RemoteParty(FlowControl.Pools pools, BurstRateLimit handshakes) {
        this.pools = pools;
        this.arriving = pools.arriving().newHolder();
        this.leaving = pools.leaving().newHolder();
        this.clients = pools.clients().newHolder();
        this.visitors = pools.visitors().newHolder();
        this.handshakes = handshakes;
    }

    /**
     * Opens the account of a connection with a replica. It is never refused, because the view limits the number of
     * replicas.
     *
     * @param onEvicted must close the connection and drop its frames. It runs on the thread of the connection that
     *     needed the space, and may run more than once.
     */
    public ConnectionBufferAccount open(Runnable onEvicted) {
        return new ConnectionBufferAccount(this, arriving, leaving, pools.reserveBytes(), onEvicted);
    }

    /**
     * Like {@link #open}, for a client. Returns null if the limit on clients is reached and no connection can fairly be
     * evicted for this one.
     */
    public @Nullable ConnectionBufferAccount openAsClient(Runnable onEvicted) {
        return openAmong(clients, onEvicted);
    }

    /** Like {@link #openAsClient}, for an incoming introduction. */
    public @Nullable ConnectionBufferAccount openAsVisitor(Runnable onEvicted) {
        return openAmong(visitors, onEvicted);
    }

    private @Nullable ConnectionBufferAccount openAmong(FairSharePool.Holder connections, Runnable onEvicted) {
        ConnectionBufferAccount buffers = open(onEvicted);
        if (buffers.hold(connections).take(1, 0)) {
            return buffers;
        }
        buffers.close();
        return null;
    }

    /**
     * Counts a connection that this party has opened. Returns false if that exceeds its rate, in which case the
     * connection must be refused.
     */
    public boolean tryHandshake(long nowMillis) {
        return handshakes.tryTake(nowMillis);
    }

    /** Delays all messages from this party for this long. It never shortens a pause that is already running. */
    public void pause(long nowMillis, long millis) {
        pausedUntilMillis.accumulateAndGet(nowMillis + millis, Math::max);
    }

    /** The remaining time of its pause, or zero. */
    public long pausedMillis(long nowMillis) {
        long untilMillis = pausedUntilMillis.get();
        return untilMillis > nowMillis ? untilMillis - nowMillis : 0;
    }
}
