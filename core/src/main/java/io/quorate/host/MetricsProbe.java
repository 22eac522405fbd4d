package io.quorate.host;

import io.quorate.protocol.batch.Batch;

/**
 * Is told what a replica does, for the metrics. It only measures: nothing that it does affects the replica, so it may
 * read the real time.
 */
public interface MetricsProbe {
    MetricsProbe NONE = new MetricsProbe() {};

    /** Stands in for a replica's id when the sender is a client. */
    int CLIENTS = -1;

    /**
     * The kinds of work that are timed. Only one piece of each kind is under way at a time, on one thread. One that
     * never ends is not counted.
     */
    enum Stage {
        /** From this replica's vote for a proposal to the decision. */
        AGREEMENT,
        EXECUTION,
        CHECKPOINT
    }

    default void begin(Stage stage) {}

    default void end(Stage stage) {}

    default void onDecided(Batch batch) {}

    /** A bundle is decided, this long after it came from its client. */
    default void onOrdered(long waitedMillis) {}

    /** An invalid message from the given replica, or from {@link #CLIENTS}, was dropped. Any thread may call it. */
    default void onRejected(int sender) {}

    /** Reports how much of a checkpoint has been fetched. Both numbers are 0 while none is being fetched. */
    default void onTransfer(long receivedBytes, long totalBytes) {}
}
