package io.quorate.client;

import io.quorate.protocol.limits.ProtocolLimits;

/**
 * Limits how many requests are in flight, so that their results fit in what replicas keep and queue for one client. The
 * limit starts small and grows with each answer, because the size of the results is not known at first.
 */
final class RequestWindow {
    private static final long RESULT_BYTES = 16L * ProtocolLimits.MIB;
    private static final int MOST = 65_536;

    /**
     * The requests in flight should be answered within this time. They cannot be overtaken, so a renewal may wait this
     * long.
     */
    private static final long QUEUE_MILLIS = 500;

    /**
     * Slow answers do not reduce the limit below this. Other clients may be the cause, and smaller bundles would add to
     * the load.
     */
    private static final int FEWEST_WHEN_SLOW = 256;

    private int size = 4;
    private int used;

    int room() {
        return Math.max(0, size - used);
    }

    /** Counts sent requests, and returns how many are now in flight. */
    int onSent(int requests) {
        used += requests;
        return used;
    }

    /**
     * Does what {@link #onEnded(int, long)} does, and also caps the limit at the number of requests that the replicas
     * answer in a short time. A bundle that was answered in time never lowers that cap, since it may just have been
     * small.
     *
     * @param leastMillis how long a bundle takes when it waits behind nothing
     */
    void onEnded(InFlightBundle flight, long tookMillis, long leastMillis) {
        long allowedMillis = QUEUE_MILLIS + 2 * leastMillis;
        long timely = flight.inFlight * allowedMillis / Math.max(1, tookMillis);
        long most = Math.max(FEWEST_WHEN_SLOW, tookMillis > allowedMillis ? timely : Math.max(timely, size));
        onEnded(flight.calls.size(), flight.resultBytes());
        size = (int) Math.min(size, most);
    }

    /** Counts requests as finished. If they were answered, the limit adapts to the size of their results. */
    void onEnded(int requests, long resultBytes) {
        used -= requests;
        if (resultBytes > 0) {
            long fitting = RESULT_BYTES * requests / resultBytes;
            size = (int) Math.max(1, Math.min(Math.min(fitting, MOST), size + (long) requests));
        }
    }
}
