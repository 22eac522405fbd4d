package io.quorate.flow;

import java.util.ArrayList;
import java.util.List;

/**
 * The room that one connection has taken in its {@link Party}'s name. Room is taken before the memory is, and after
 * {@link #close} or an eviction none is granted. Thread-safe.
 */
public final class Buffers {
    /** What a frame in a queue costs beyond its bytes. */
    static final int OVERHEAD_BYTES = 256;

    /** Votes and other frames up to this size may use the reserve, which larger ones cannot fill. */
    private static final int SMALL_BYTES = 4096;

    private final Party party;
    private final long reserveBytes;
    private final Runnable onEvicted;
    private final FairPool.Holding arriving;
    private final FairPool.Holding leaving;

    /** Guarded by this object. */
    private final List<FairPool.Holding> holdings = new ArrayList<>();

    Buffers(Party party, FairPool.Holder arrivals, FairPool.Holder departures, long reserveBytes, Runnable onEvicted) {
        this.party = party;
        this.reserveBytes = reserveBytes;
        this.onEvicted = onEvicted;
        this.arriving = hold(arrivals);
        this.leaving = hold(departures);
    }

    public Party party() {
        return party;
    }

    /** Takes room for a frame that is to be sent. Without room, the message is dropped before it is encoded. */
    public boolean trySend(int frameBytes) {
        return leaving.take((long) frameBytes + OVERHEAD_BYTES, frameBytes <= SMALL_BYTES ? 0 : reserveBytes);
    }

    /** The frame has left, or never will. */
    public void onSent(int frameBytes) {
        leaving.giveBack((long) frameBytes + OVERHEAD_BYTES);
    }

    /**
     * Takes room for bytes that cannot be delivered yet: a frame that has begun to arrive, at its full length, or what
     * was read from a party that is paused. A stream cannot skip bytes, so without room the connection must close.
     */
    public boolean tryReceive(int bytes) {
        return arriving.take((long) bytes + OVERHEAD_BYTES, 0);
    }

    /** The bytes have been delivered. */
    public void onReceived(int bytes) {
        arriving.giveBack((long) bytes + OVERHEAD_BYTES);
    }

    /** Gives back all that the connection holds. It may be called more than once. */
    public synchronized void close() {
        holdings.forEach(FairPool.Holding::close);
    }

    /** Opens a holding that ends with the connection, and whose eviction ends the connection. */
    synchronized FairPool.Holding hold(FairPool.Holder holder) {
        FairPool.Holding holding = holder.open(() -> {
            close();
            onEvicted.run();
        });
        holdings.add(holding);
        return holding;
    }
}
