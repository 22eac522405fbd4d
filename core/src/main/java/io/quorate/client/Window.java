package io.quorate.client;

import io.quorate.chain.Limits;

/**
 * How many requests may be in flight, so that their results fit what replicas keep and queue for one client. It opens
 * gradually, because the first results' size is unknown.
 */
final class Window {
    private static final long RESULT_BYTES = 16L * Limits.MIB;
    private static final int MOST = 65_536;

    /** What is sent cannot be overtaken, so this is about as long as a renewal may have to wait behind a flood. */
    private static final long QUEUE_MILLIS = 500;

    /** Slow answers may be the fault of other clients, and then smaller bundles would only add to the overload. */
    private static final int FEWEST_WHEN_SLOW = 256;

    private int size = 4;
    private int used;

    int room() {
        return Math.max(0, size - used);
    }

    /** Returns how many are now in flight. */
    int onSent(int requests) {
        used += requests;
        return used;
    }

    /**
     * As {@link #onEnded(int, long)}, and keeps to the number of requests that the replicas answer in a short time. A
     * bundle that was answered in time never narrows it, since it may just have been small.
     *
     * @param leastMillis how long a bundle takes when it waits behind nothing
     */
    void onEnded(Flight flight, long tookMillis, long leastMillis) {
        long allowedMillis = QUEUE_MILLIS + 2 * leastMillis;
        long timely = flight.inFlight * allowedMillis / Math.max(1, tookMillis);
        long most = Math.max(FEWEST_WHEN_SLOW, tookMillis > allowedMillis ? timely : Math.max(timely, size));
        onEnded(flight.calls.size(), flight.resultBytes());
        size = (int) Math.min(size, most);
    }

    /** Gives back the requests' room. If they were answered, adapts to how large their results were. */
    void onEnded(int requests, long resultBytes) {
        used -= requests;
        if (resultBytes > 0) {
            long fitting = RESULT_BYTES * requests / resultBytes;
            size = (int) Math.max(1, Math.min(Math.min(fitting, MOST), size + (long) requests));
        }
    }
}
