package io.quorate.storage;

import static java.util.Objects.requireNonNull;

import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VotingState;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** Keeps decisions on the heap, and reports every sync as complete at once. */
final class MemoryLog implements ConsensusLog {
    private final NavigableMap<Long, Decision> decisions = new ConcurrentSkipListMap<>();
    private @Nullable Listener listener;
    private long ticket;

    @Override
    public VotingState recovered() {
        return VotingState.LOST;
    }

    @Override
    public void listen(Listener listener) {
        this.listener = listener;
    }

    @Override
    public long append(LogRecord record) {
        if (record instanceof LogRecord.Decided decided) {
            decisions.put(decided.decision().instance(), decided.decision());
        }
        return ++ticket;
    }

    @Override
    public void sync() {
        requireNonNull(listener).onSynced(ticket);
    }

    @Override
    public long backlogBytes() {
        return 0;
    }

    @Override
    public @Nullable Decision decision(long instance) {
        return decisions.get(instance);
    }

    @Override
    public void discardThrough(long instance) {
        decisions.headMap(instance, true).clear();
    }
}
