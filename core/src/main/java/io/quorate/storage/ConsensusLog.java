package io.quorate.storage;

import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VotingState;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A replica's log of locks, decisions and regencies. It lets a restarted replica keep the promises that its votes made,
 * and run the decided batches again.
 *
 * <p>{@link #append} and {@link #sync} are for the ordering thread, and never wait for the disk. A caller that needs a
 * record to be durable keeps its ticket and waits for {@link Listener#onSynced}.
 */
public interface ConsensusLog {
    /** Is called on the log's own thread. */
    interface Listener {
        /** Every record up to this ticket is now as durable as the log's mode promises. */
        void onSynced(long ticket);

        /** A write or sync failed. It is not retried, and nothing more is written or reported. */
        void onFailure(IOException cause);
    }

    /** What the log held when it was opened. All of it is synced, and a loss of votes has been recorded durably. */
    VotingState recovered();

    /** Sets the listener. It must be called once, before the first append. */
    void listen(Listener listener);

    /**
     * Queues a record and returns its ticket. Tickets count up from 1. The record is written soon, even without a sync.
     */
    long append(LogRecord record);

    /**
     * Asks for everything appended so far to be synced. All requests made during one sync are served together by the
     * next.
     */
    void sync();

    /** The bytes of batches that are queued and not yet written. Ordering holds back while this is high. */
    long backlogBytes();

    /** Keeps at most this many bytes of written decisions in memory, besides the newest. Only speed depends on it. */
    default void limitCache(long bytes) {}

    /**
     * Returns a decision that was appended in this run or an earlier one, even if it is not written yet. Recent ones
     * come from memory. Any thread may call this.
     *
     * @return null if it was skipped, discarded or damaged, or is yet to come
     */
    @Nullable
    Decision decision(long instance);

    /** Lets the log free the space of the decisions up to this instance. Any thread may call this. */
    void discardThrough(long instance);
}
