package io.quorate.storage;

import io.quorate.chain.Decision;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A replica's log. {@link #append} and {@link #sync} are for the ordering thread and never wait for the disk. */
public interface Log {
    /** Hears from the log's own thread. */
    interface Listener {
        /** Every record up to this ticket now survives whatever the log's mode promises. */
        void onSynced(long ticket);

        /** A write or sync failed. It is not retried, and nothing more is written or reported. */
        void onFailure(IOException cause);
    }

    /** What the log held when it was opened, all of it synced by then. A loss has already been recorded durably. */
    Votes recovered();

    /** Called once, before the first append. */
    void listen(Listener listener);

    /** Queues a record and returns its ticket; tickets count up from 1. It is written soon, synced or not. */
    long append(LogRecord record);

    /** Asks that everything appended so far be synced. One sync serves all who asked while the last was under way. */
    void sync();

    /** The bytes of batches that are queued and not yet written. Ordering holds back while this is high. */
    long backlogBytes();

    /** Keeps at most this many bytes of written decisions in memory, besides the newest. Only speed depends on it. */
    default void limitCache(long bytes) {}

    /**
     * A decision that was appended, in this run or an earlier one, whether or not it is written yet. Recent ones come
     * from memory. For any thread.
     *
     * @return null if it was skipped, discarded or damaged, or is yet to come
     */
    @Nullable
    Decision decision(long instance);

    /** Lets the log free the space of the decisions up to this one. For any thread. */
    void discardThrough(long instance);
}
