package io.quorate.ordering.consensus;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Batch;
import io.quorate.chain.Certificate;
import io.quorate.chain.Decision;
import io.quorate.chain.Lock;
import io.quorate.storage.LogRecord;
import io.quorate.storage.Regency;
import io.quorate.storage.Votes;

/** Ordering's side of the log: what it has appended, and which of that may be acted on because it is synced. */
public final class VoteJournal {
    private final LogWriter log;
    private final RestartFence fence;
    private Votes votes;
    private long appended;
    private long wanted;
    private long synced;
    private long lockTicket;
    private long regencyTicket;

    /** A lock or decision on the last decided instance. Were it lost, the fence after a restart would be too low. */
    private long baseTicket;

    /** Continues from what the log held when it was opened, all of which is synced. */
    public VoteJournal(LogWriter log, Votes recovered) {
        this.log = log;
        this.votes = recovered;
        this.fence = RestartFence.after(recovered);
    }

    /** The state after every record appended so far, whether or not it is synced. */
    public Votes votes() {
        return votes;
    }

    /** The regency that was entered last. There must be one. */
    public Regency regency() {
        return requireNonNull(votes.regency());
    }

    RestartFence fence() {
        return fence;
    }

    public void onSynced(long ticket) {
        synced = Math.max(synced, ticket);
    }

    public boolean isSynced(long ticket) {
        return synced >= ticket;
    }

    /** The ticket of the last record that asked for a sync. */
    public long wanted() {
        return wanted;
    }

    public boolean isRegencySynced() {
        return isSynced(regencyTicket);
    }

    /** Whether PROPOSE or WRITE may be sent for the next instance. Neither is synced, so both rest on the fence. */
    boolean mayWrite() {
        return isSynced(baseTicket) && isRegencySynced();
    }

    /** Whether the disk is too far behind. If so, a notice of a sync will follow. */
    public boolean isBacklogged() {
        if (!log.isOverfull()) {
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

    public void decide(Decision decision) {
        boolean locked = votes.lock() != null;
        append(new LogRecord.Decided(decision));
        baseTicket = locked ? lockTicket : sync();
    }

    public void skipTo(Certificate decision) {
        append(new LogRecord.Skipped(decision));
        baseTicket = sync();
    }

    public void enter(Regency regency) {
        append(new LogRecord.Entered(regency));
        regencyTicket = sync();
    }

    /** Returns the ticket after which the change is durable. */
    public long setLost(boolean lost) {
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
