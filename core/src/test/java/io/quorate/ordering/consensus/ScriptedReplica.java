package io.quorate.ordering.consensus;

import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Fixture;
import io.quorate.chain.Subject;
import io.quorate.chain.Subject.Kind;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.message.PeerMessage;
import io.quorate.storage.LogRecord;
import io.quorate.storage.Regency;
import io.quorate.storage.Votes;
import java.util.ArrayList;
import java.util.List;

/**
 * The surroundings of one replica in a test of consensus or leader change: a list of the messages that it has sent, and
 * a log in memory that syncs only when the test says so.
 */
public final class ScriptedReplica implements LocalReplica, LogWriter {
    public final List<Integer> rejected = new ArrayList<>();
    public VoteJournal journal;

    private final int id;
    private final List<PeerMessage> sent = new ArrayList<>();
    private final List<LogRecord> log = new ArrayList<>();
    private int syncAsked;
    private int synced;

    /** Starts in regency 0 of view 0, with that entry synced. */
    public ScriptedReplica(int id) {
        this.id = id;
        journal = new VoteJournal(this, Votes.NONE);
        journal.enter(new Regency(0, null));
        finishSync();
    }

    /** An empty batch. Batches with different names have different digests. */
    public static Batch batch(char name, long instance) {
        return new Batch(new BatchHeader(Digest.ZERO, instance, Digest.ZERO, 0, name, List.of(), null), List.of());
    }

    public static Subject subject(Kind kind, long regency, Batch batch) {
        return new Subject(kind, 0, regency, batch.instance(), batch.digest());
    }

    /** Makes durable as much as the journal has asked for, and no more. */
    public void finishSync() {
        synced = syncAsked;
        journal.onSynced(synced);
    }

    /** Loses every record that is not synced, and opens a new journal on the rest. */
    public void crash() {
        log.subList(synced, log.size()).clear();
        syncAsked = synced;
        Votes recovered = Votes.NONE;
        for (LogRecord record : log) {
            recovered = recovered.after(record);
        }
        journal = new VoteJournal(this, recovered);
    }

    /** Restarts with a log that ends in this record, as if an earlier run had synced it. */
    public void restartFrom(LogRecord record) {
        append(record);
        sync();
        finishSync();
        crash();
    }

    /** Returns the messages that were sent since the last call. */
    public List<PeerMessage> takeSent() {
        List<PeerMessage> taken = List.copyOf(sent);
        sent.clear();
        return taken;
    }

    @Override
    public int id() {
        return id;
    }

    @Override
    public Signer voteKey() {
        return Fixture.key(id);
    }

    @Override
    public boolean mayVote() {
        return !journal.votes().lost();
    }

    @Override
    public void send(int peer, PeerMessage message) {
        sent.add(message);
    }

    @Override
    public void broadcast(PeerMessage message) {
        sent.add(message);
    }

    @Override
    public void reject(int peer) {
        rejected.add(peer);
    }

    @Override
    public long append(LogRecord record) {
        log.add(record);
        return log.size();
    }

    @Override
    public void sync() {
        syncAsked = log.size();
    }

    @Override
    public boolean isOverfull() {
        return false;
    }
}
