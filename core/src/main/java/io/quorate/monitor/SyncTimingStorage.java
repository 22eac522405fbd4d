package io.quorate.monitor;

import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.CheckpointStore;
import io.quorate.storage.ConsensusLog;
import io.quorate.storage.Storage;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a replica's storage to measure each sync of the log. The time runs from the request to its completion, so it
 * includes the writes queued before it, and is the delay that ordering really sees.
 */
final class SyncTimingStorage implements Storage, ConsensusLog {
    private record Asked(long ticket, long nanos) {}

    private final Storage storage;
    private final ConsensusLog log;
    private final LongConsumer onNanos;
    private final Queue<Asked> asked = new ConcurrentLinkedQueue<>();
    private long appended;
    private long lastAsked;

    SyncTimingStorage(Storage storage, LongConsumer onNanos) {
        this.storage = storage;
        this.log = storage.log();
        this.onNanos = onNanos;
    }

    @Override
    public void listen(Listener listener) {
        log.listen(new Listener() {
            @Override
            public void onSynced(long ticket) {
                long nowNanos = System.nanoTime();
                listener.onSynced(ticket);
                for (Asked oldest = asked.peek(); oldest != null && oldest.ticket() <= ticket; oldest = asked.peek()) {
                    asked.poll();
                    onNanos.accept(nowNanos - oldest.nanos());
                }
            }

            @Override
            public void onFailure(IOException cause) {
                listener.onFailure(cause);
            }
        });
    }

    @Override
    public long append(LogRecord record) {
        appended = log.append(record);
        return appended;
    }

    @Override
    public void sync() {
        if (appended > lastAsked) {
            lastAsked = appended;
            asked.add(new Asked(appended, System.nanoTime()));
        }
        log.sync();
    }

    @Override
    public VotingState recovered() {
        return log.recovered();
    }

    @Override
    public long backlogBytes() {
        return log.backlogBytes();
    }

    @Override
    public @Nullable Decision decision(long instance) {
        return log.decision(instance);
    }

    @Override
    public void discardThrough(long instance) {
        log.discardThrough(instance);
    }

    @Override
    public ConsensusLog log() {
        return this;
    }

    @Override
    public CheckpointStore checkpoints() {
        return storage.checkpoints();
    }

    @Override
    public void close() {
        storage.close();
    }
}
