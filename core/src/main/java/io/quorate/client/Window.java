package io.quorate.client;

import io.quorate.chain.Limits;

/**
 * How many requests may be in flight, so that their results fit what replicas keep and queue for one client. It opens
 * gradually, because the first results' size is unknown.
 */
final class Window {
    private static final long RESULT_BYTES = 16L * Limits.MIB;
    private static final int MOST = 65_536;

    private int size = 4;
    private int used;

    int room() {
        return Math.max(0, size - used);
    }

    void onSent(int requests) {
        used += requests;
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
