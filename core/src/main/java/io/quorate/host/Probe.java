package io.quorate.host;

import io.quorate.chain.Batch;

/** Hears what a replica's meters need. It reads the time itself, and nothing that it does reaches back. */
public interface Probe {
    Probe NONE = new Probe() {};

    /** The sender of whatever no replica sent. */
    int CLIENTS = -1;

    /** Work that is timed. One of each is under way at a time, on one thread; one that never ends is not counted. */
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

    /** A message of this replica's, or of {@link #CLIENTS}, was dropped as invalid. For any thread. */
    default void onRejected(int sender) {}

    /** How much of a checkpoint has been fetched; both are 0 when none is being. */
    default void onTransfer(long receivedBytes, long totalBytes) {}
}
