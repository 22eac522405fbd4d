package io.quorate.ordering.consensus;

import io.quorate.protocol.vote.LogRecord;

/**
 * The write side of a replica's log, which is all of it that consensus can use. No method waits for the disk. The owner
 * of the log reports each finished sync to {@link VoteJournal#onSynced}.
 */
public interface LogWriter {
    /** Queues a record and returns its ticket. Tickets count up from 1. */
    long append(LogRecord record);

    /** Asks that every record appended so far be made durable. */
    void sync();

    /** Whether so much is waiting to be written that the replica should decide nothing more for now. */
    boolean isOverfull();
}
