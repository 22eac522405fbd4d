package io.quorate.ordering;

import io.quorate.chain.Batch;
import io.quorate.chain.Certificate;
import io.quorate.chain.Decision;
import io.quorate.chain.HeapShares;
import io.quorate.chain.Lock;
import io.quorate.storage.Log;
import io.quorate.storage.LogRecord;
import io.quorate.storage.Regency;
import io.quorate.storage.Votes;

/** Ordering's side of the log: what it has appended, and which of that may be acted on because it is synced. */
final class Journal {
    /** With this much unwritten, a replica decides nothing more until its disk has caught up. */
    private final long mostBacklogBytes;

    private final Log log;
    private Votes votes;
    private long appended;
    private long wanted;
    private long synced;
    private long lockTicket;
    private long regencyTicket;

    /** A lock or decision on the last decided instance. Were it lost, the fence after a restart would be too low. */
    private long baseTicket;

    Journal(Log log, HeapShares heap) {
        this.mostBacklogBytes = heap.logQueueBytes();
        this.log = log;
        this.votes = log.recovered();
    }

    Votes votes() {
        return votes;
    }

    void onSynced(long ticket) {
        synced = Math.max(synced, ticket);
    }

    boolean isSynced(long ticket) {
        return synced >= ticket;
    }

    /** The ticket of the last record that asked for a sync. */
    long wanted() {
        return wanted;
    }

    boolean isRegencySynced() {
        return isSynced(regencyTicket);
    }

    /** Whether PROPOSE or WRITE may be sent for the next instance. Neither is synced, so both rest on the fence. */
    boolean mayWrite() {
        return isSynced(baseTicket) && isRegencySynced();
    }

    /** Whether the disk is too far behind. If so, a notice of a sync will follow. */
    boolean isBacklogged() {
        if (log.backlogBytes() <= mostBacklogBytes) {
            return false;
        }
        sync();
        return !isSynced(wanted);
    }

    void propose(Batch batch) {
        append(new LogRecord.Proposed(batch));
    }

    /** Returns the ticket that must be synced before ACCEPT. */
    long lock(Lock lock) {
        append(new LogRecord.Locked(lock));
        lockTicket = sync();
        return lockTicket;
    }

    void decide(Decision decision) {
        boolean locked = votes.lock() != null;
        append(new LogRecord.Decided(decision));
        baseTicket = locked ? lockTicket : sync();
    }

    void skipTo(Certificate decision) {
        append(new LogRecord.Skipped(decision));
        baseTicket = sync();
    }

    void enter(Regency regency) {
        append(new LogRecord.Entered(regency));
        regencyTicket = sync();
    }

    /** Returns the ticket after which the change is durable. */
    long setLost(boolean lost) {
        append(new LogRecord.Loss(lost));
        regencyTicket = sync();
        return regencyTicket;
    }

    private void append(LogRecord record) {
        votes = votes.after(record);
        appended = log.append(record);
    }

    private long sync() {
        if (wanted < appended) {
            wanted = appended;
            log.sync();
        }
        return wanted;
    }
}
