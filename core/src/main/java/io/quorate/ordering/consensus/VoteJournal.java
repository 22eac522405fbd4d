package io.quorate.ordering.consensus;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.VotingState;

/**
 * Writes a replica's votes to the log, and tracks which of them are synced and may therefore be acted on. Each appended
 * record gets a ticket, and the log reports the highest ticket that is durable.
 *
 * <p>Only locks, regencies and changes to the loss of votes always ask for a sync. A normal instance therefore costs
 * one sync, which comes before its ACCEPT.
 */
public final class VoteJournal {
    private final LogWriter log;
    private final RestartFence fence;
    private VotingState votes;
    private long appended;
    private long wanted;
    private long synced;
    private long lockTicket;
    private long regencyTicket;

    /**
     * The ticket of a lock or decision on the last decided instance. If a crash lost that record, the fence after the
     * restart would end one instance too early.
     */
    private long baseTicket;

    /** Continues from what the log held when it was opened, all of which is synced. */
    public VoteJournal(LogWriter log, VotingState recovered) {
        this.log = log;
        this.votes = recovered;
        this.fence = RestartFence.after(recovered);
    }

    /** The state after every record appended so far, whether or not it is synced. */
    public VotingState votes() {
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

    /**
     * Rule 9 of {@link Consensus}: whether the log has synced enough for PROPOSE or WRITE to be sent in the next
     * instance.
     */
    boolean mayWrite() {
        return isSynced(baseTicket) && isRegencySynced();
    }

    /**
     * Whether ordering should wait for the disk to catch up. If so, a sync has been asked for, and its completion wakes
     * ordering again.
     */
    public boolean isBacklogged() {
        if (!log.isOverfull()) {
            return false;
        }
        sync();
        return !isSynced(wanted);
    }

    /** Hands the log a batch that is being voted on, so that writing it overlaps the WRITE round. */
    void propose(Batch batch) {
        append(new LogRecord.Proposed(batch));
    }

    /** Logs a lock, and returns the ticket that must be synced before its ACCEPT is sent. */
    long lock(LockedBatch lock) {
        append(new LogRecord.Locked(lock));
        lockTicket = sync();
        return lockTicket;
    }

    /** Logs a decision. It needs a sync of its own only if no lock on that instance was logged before it. */
    public void decide(Decision decision) {
        boolean locked = votes.lock() != null;
        append(new LogRecord.Decided(decision));
        baseTicket = locked ? lockTicket : sync();
    }

    /** Logs a later decision that was reached through a checkpoint, without the instances before it. */
    public void skipTo(QuorumCertificate decision) {
        append(new LogRecord.Skipped(decision));
        baseTicket = sync();
    }

    public void enter(Regency regency) {
        append(new LogRecord.Entered(regency));
        regencyTicket = sync();
    }

    /** Logs whether this replica has lost its votes, and returns the ticket at which that is durable. */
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
