package io.quorate.execution.recovery;

import io.quorate.host.ReplicaHost;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks whether execution is still replaying the log after a start or a state transfer, and logs its progress.
 *
 * <p>A replay lasts until execution first reaches the end of the log. Only then is ordering given the ledger, once for
 * each replay: with an earlier ledger it would work on instances that are already decided. Undoing an early batch also
 * runs part of the log again, but is no replay in this sense, because ordering's own ledger is still valid.
 */
public final class LogReplay {
    private static final Logger LOG = LoggerFactory.getLogger(LogReplay.class);
    private static final long REPORT_MILLIS = 5000;

    private final ReplicaHost host;
    private boolean underWay = true;
    private long reportedMillis;

    public LogReplay(ReplicaHost host) {
        this.host = host;
    }

    public boolean isUnderWay() {
        return underWay;
    }

    /** Begins another replay, from the state that a transfer has brought. */
    void begin() {
        underWay = true;
    }

    /** Starts the interval between progress reports, so that the time spent on restoring does not count. */
    void onRestored() {
        reportedMillis = host.now();
    }

    public void reportProgress(long executed, long decided) {
        if (underWay && host.now() - reportedMillis >= REPORT_MILLIS) {
            reportedMillis = host.now();
            LOG.info("Replica {} replays its log: it is at instance {} of {}", host.self(), executed, decided);
        }
    }

    /** Notes that execution has reached the end of the log, and returns whether that ended a replay. */
    public boolean end() {
        boolean wasUnderWay = underWay;
        underWay = false;
        return wasUnderWay;
    }
}
