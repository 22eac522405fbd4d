package io.quorate.ordering;

import io.quorate.host.ReplicaHost;
import io.quorate.ordering.consensus.LogWriter;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.storage.ConsensusLog;

/** Lets consensus write to the replica's log, without access to the rest of the storage. */
public record HostLogWriter(ConsensusLog log, long mostBacklogBytes) implements LogWriter {
    public HostLogWriter(ReplicaHost host) {
        this(host.storage().log(), host.settings().heap().logQueueBytes());
    }

    @Override
    public long append(LogRecord record) {
        return log.append(record);
    }

    @Override
    public void sync() {
        log.sync();
    }

    @Override
    public boolean isOverfull() {
        return log.backlogBytes() > mostBacklogBytes;
    }
}
