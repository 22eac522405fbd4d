package io.quorate.ordering;

import io.quorate.host.Host;
import io.quorate.ordering.consensus.LogWriter;
import io.quorate.storage.Log;
import io.quorate.storage.LogRecord;

/** Lets consensus write to the replica's log, without access to the rest of the storage. */
record HostLogWriter(Log log, long mostBacklogBytes) implements LogWriter {
    HostLogWriter(Host host) {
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
