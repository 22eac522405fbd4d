package io.quorate.flowcontrol;

import java.util.ArrayList;
import java.util.List;

/**
 * The account of one connection: the bytes that it holds in the pools for arriving and leaving frames, charged to its
 * {@link RemoteParty}. Space must be reserved here before the memory is allocated, so the pools really bound the memory.
 * After {@link #close} or an eviction, every reservation fails. Thread-safe.
 */
public final class ConnectionBufferAccount {
    /** What a frame in a queue costs beyond its bytes. */
    static final int OVERHEAD_BYTES = 256;

    /**
     * Frames up to this size, such as votes, may use the reserved part of a pool. Larger ones may not, so they can
     * never crowd out a vote.
     */
    private static final int SMALL_BYTES = 4096;

    private final RemoteParty party;
    private final long reserveBytes;
    private final Runnable onEvicted;
    private final FairSharePool.Holding arriving;
    private final FairSharePool.Holding leaving;

    /** Guarded by this object. */
    private final List<FairSharePool.Holding> holdings = new ArrayList<>();

    ConnectionBufferAccount(
            RemoteParty party,
            FairSharePool.Holder arrivals,
            FairSharePool.Holder departures,
            long reserveBytes,
            Runnable onEvicted) {
        this.party = party;
        this.reserveBytes = reserveBytes;
        this.onEvicted = onEvicted;
        this.arriving = hold(arrivals);
        this.leaving = hold(departures);
    }

    public RemoteParty party() {
        return party;
    }

    /**
     * Reserves space for a frame that is to be sent. If this returns false, the caller drops the message without
     * encoding it.
     */
    public boolean trySend(int frameBytes) {
        return leaving.take((long) frameBytes + OVERHEAD_BYTES, frameBytes <= SMALL_BYTES ? 0 : reserveBytes);
    }

    /** Frees the space of a frame that has been written, or whose write has failed. */
    public void onSent(int frameBytes) {
        leaving.giveBack((long) frameBytes + OVERHEAD_BYTES);
    }

    /**
     * Reserves space for received bytes that cannot be delivered yet: a frame that has begun to arrive, at its full
     * length, or bytes from a paused party. If this returns false the connection must close, because a stream cannot
     * skip bytes.
     */
    public boolean tryReceive(int bytes) {
        return arriving.take((long) bytes + OVERHEAD_BYTES, 0);
    }

    /** Frees the space of received bytes that have been delivered. */
    public void onReceived(int bytes) {
        arriving.giveBack((long) bytes + OVERHEAD_BYTES);
    }

    /** Gives back all that the connection holds. It may be called more than once. */
    public synchronized void close() {
        holdings.forEach(FairSharePool.Holding::close);
    }

    /**
     * Opens this connection's holding in one pool. Closing the connection closes the holding, and evicting the holding
     * closes the connection.
     */
    synchronized FairSharePool.Holding hold(FairSharePool.Holder holder) {
        FairSharePool.Holding holding = holder.open(() -> {
            close();
            onEvicted.run();
        });
        holdings.add(holding);
        return holding;
    }
}
