package io.quorate.flow;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * An identity or a peer, to which all its connections are charged. It outlives them, so reconnecting or opening more
 * of them gains it nothing. Times are those of any one monotonic clock. Thread-safe.
 */
public final class Party {
    private final Flow.Pools pools;
    private final FairPool.Holder arriving;
    private final FairPool.Holder leaving;
    private final FairPool.Holder clients;
    private final FairPool.Holder visitors;
    private final RateLimit handshakes;
    private final AtomicLong pausedUntilMillis = new AtomicLong(Long.MIN_VALUE);

    Party(Flow.Pools pools, RateLimit handshakes) {
        this.pools = pools;
        this.arriving = pools.arriving().newHolder();
        this.leaving = pools.leaving().newHolder();
        this.clients = pools.clients().newHolder();
        this.visitors = pools.visitors().newHolder();
        this.handshakes = handshakes;
    }

    /**
     * Opens a connection with a replica, whose number the view limits.
     *
     * @param onEvicted must close the connection and drop its frames. It runs inside another connection's request for
     *     room, on that one's thread, and may run more than once.
     */
    public Buffers open(Runnable onEvicted) {
        return new Buffers(this, arriving, leaving, pools.reserveBytes(), onEvicted);
    }

    /** Like {@link #open}, but null if the limit on clients is reached and no identity has more to give up. */
    public @Nullable Buffers openAsClient(Runnable onEvicted) {
        return openAmong(clients, onEvicted);
    }

    /** Likewise for an introduction. */
    public @Nullable Buffers openAsVisitor(Runnable onEvicted) {
        return openAmong(visitors, onEvicted);
    }

    private @Nullable Buffers openAmong(FairPool.Holder connections, Runnable onEvicted) {
        Buffers buffers = open(onEvicted);
        if (buffers.hold(connections).take(1, 0)) {
            return buffers;
        }
        buffers.close();
        return null;
    }

    /** Charges a handshake that this party began. False if it is past its rate, and must be refused. */
    public boolean tryHandshake(long nowMillis) {
        return handshakes.tryTake(nowMillis);
    }

    /** Nothing from this party is to be delivered for this long. A pause never shortens an earlier one. */
    public void pause(long nowMillis, long millis) {
        pausedUntilMillis.accumulateAndGet(nowMillis + millis, Math::max);
    }

    /** What is left of its pause, or zero. */
    public long pausedMillis(long nowMillis) {
        long untilMillis = pausedUntilMillis.get();
        return untilMillis > nowMillis ? untilMillis - nowMillis : 0;
    }
}
