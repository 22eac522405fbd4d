package io.quorate.ordering.consensus;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.protocol.vote.VoteSubject.Kind;
import io.quorate.protocol.vote.VotingState;
import java.util.ArrayList;
import java.util.List;

/**
 * The surroundings of one replica in a test of consensus or leader change: a list of the messages that it has sent, and
 * a log in memory that syncs only when the test says so.
 */
public final class ScriptedReplica implements ReplicaContext, LogWriter {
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
        journal = new VoteJournal(this, VotingState.NONE);
        journal.enter(new Regency(0, null));
        finishSync();
    }

    /** An empty batch. Batches with different names have different digests. */
    public static Batch batch(char name, long instance) {
        return new Batch(new BatchHeader(Digest.ZERO, instance, Digest.ZERO, 0, name, List.of(), null), List.of());
    }

    public static VoteSubject subject(Kind kind, long regency, Batch batch) {
        return new VoteSubject(kind, 0, regency, batch.instance(), batch.digest());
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
        VotingState recovered = VotingState.NONE;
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
        return ClusterFixture.key(id);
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
