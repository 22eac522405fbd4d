package io.quorate.durability.files.log;

import static java.util.Objects.requireNonNull;

import io.quorate.durability.disk.Disk;
import io.quorate.durability.files.log.LogQueue.Slot;
import io.quorate.durability.files.log.LogSegments.Segment;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.ConsensusLog;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log on files. Callers only queue records. Tasks on a {@link LogExecutor} write them in groups, sync them, and
 * recycle obsolete segments, so the ordering thread never waits for the disk.
 *
 * <ul>
 *   <li>A ticket is reported as synced only after every record up to it has been written and synced.
 *   <li>The first failure stops the log for good. A failed sync may have dropped data, and a retry could wrongly
 *       succeed.
 *   <li>A segment is recycled only after a later one, which repeats the votes, has been synced.
 * </ul>
 */
public final class FileLog implements ConsensusLog {
    private static final Logger LOG = LoggerFactory.getLogger(FileLog.class);

    /**
     * A backlog of this size is written at once. For a smaller one, waking the thread costs more than writing early
     * saves.
     */
    private static final int EAGER_BYTES = 64 * 1024;

    private static final int SPARE_FILES = 2;

    /** A piece of work whose failure stops the log. */
    private interface Step {
        void run() throws IOException;
    }

    /** A step that is scheduled once, however often it is asked for before it starts. */
    private final class Task implements Runnable {
        private final AtomicBoolean scheduled = new AtomicBoolean();
        private final Consumer<Runnable> scheduler;
        private final Step step;

        Task(Consumer<Runnable> scheduler, Step step) {
            this.scheduler = scheduler;
            this.step = step;
        }

        void ask() {
            if (!stopped.get() && !scheduled.getAndSet(true)) {
                scheduler.accept(this);
            }
        }

        @Override
        public void run() {
            scheduled.set(false);
            attempt(step);
        }
    }

    /** What the last sync covered: the votes at the start of this segment, and the decisions up to this instance. */
    private record Covered(long sequence, long decided) {}

    private final Path directory;
    private final boolean synced;
    private final LogExecutor executor;
    private final VotingState recovered;
    private final LogSegments segments;
    private final SegmentPool pool;
    private final DecisionLookup decisions;
    private final LogQueue queue = new LogQueue();
    private final Task writeNow;
    private final Task writeSoon;
    private final Task syncNow;
    private final Task tidyInBackground;
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final AtomicReference<@Nullable IOException> unreported = new AtomicReference<>();
    private volatile @Nullable Listener listener;
    private volatile Covered covered;

    /** The appender's monitor guards it and the next two fields, because another thread may close the log. */
    private final LogAppender appender;

    private long writtenTicket;
    private long preparedSequence;

    public FileLog(
            Disk disk, StorageLocation location, LogScan scan, boolean synced, int segmentBytes, LogExecutor executor)
            throws IOException {
        this.directory = location.logDirectory();
        this.synced = synced;
        this.executor = executor;
        recovered = scan.votes();
        segments = scan.segments;
        decisions = new DecisionLookup(segments, scan.index, segmentBytes / 2);
        pool = new SegmentPool(disk, location, segmentBytes);
        appender = LogRecovery.resume(disk, directory, scan, pool, synced);
        covered = new Covered(appender.sequence(), recovered.decided());
        LockedBatch lock = recovered.lock();
        if (lock != null) {
            queue.remember(lock.batch(), requireNonNull(scan.stored().lock()).batchPosition());
        }
        writeNow = new Task(executor::now, this::onWrite);
        writeSoon = new Task(executor::soon, this::onWrite);
        syncNow = new Task(executor::now, this::onSync);
        tidyInBackground = new Task(executor::inBackground, this::onTidy);
    }

    /** Writes the first segment of a new log, which records that the replica has cast no vote. */
    public static void format(Disk disk, StorageLocation location, int segmentBytes) throws IOException {
        SegmentPool pool = new SegmentPool(disk, location, segmentBytes);
        LogRecovery.begin(disk, new LogSegments(disk), pool, 1, StoredVotes.NONE)
                .close();
    }

    @Override
    public VotingState recovered() {
        return recovered;
    }

    @Override
    public void listen(Listener listener) {
        this.listener = listener;
        executor.now(this::reportFailure);
    }

    @Override
    public long append(LogRecord record) {
        if (record instanceof LogRecord.Decided decided) {
            decisions.onAppended(decided.decision());
        }
        long ticket = queue.add(record);
        (queue.backlogBytes() >= EAGER_BYTES ? writeNow : writeSoon).ask();
        return ticket;
    }

    @Override
    public void sync() {
        queue.askSync();
        writeNow.ask();
    }

    @Override
    public long backlogBytes() {
        return queue.backlogBytes();
    }

    @Override
    public void limitCache(long bytes) {
        decisions.limitTail(bytes);
    }

    @Override
    public @Nullable Decision decision(long instance) {
        return decisions.get(instance);
    }

    @Override
    public void discardThrough(long instance) {
        decisions.discardThrough(instance);
        tidyInBackground.ask();
    }

    private void onWrite() throws IOException {
        boolean sync;
        long next = 0;
        long segmentBytes;
        boolean rolled;
        synchronized (appender) {
            if (stopped.get()) {
                return;
            }
            sync = writeQueued();
            rolled = appender.sequence() > covered.sequence() + 1;
            segmentBytes = appender.segmentBytes();
            if (appender.isHalfFull() && preparedSequence <= appender.sequence()) {
                preparedSequence = appender.sequence() + 1;
                next = preparedSequence;
            }
            if (rolled) {
                // A learner may never ask for a sync, but its old segments must still become obsolete.
                appender.sync(synced);
                covered = new Covered(appender.sequence(), appender.votes().decided());
            }
        }
        if (sync) {
            syncNow.ask();
        }
        if (rolled) {
            writeSoon.ask();
            tidyInBackground.ask();
        }
        if (next != 0) {
            long sequence = next;
            executor.inBackground(() -> attempt(() -> pool.prepare(sequence, segmentBytes)));
        }
    }

    /** Writes all queued records, and returns whether a sync was requested. */
    private boolean writeQueued() throws IOException {
        LogQueue.Group group = queue.take();
        Map<Long, Long> decided = new LinkedHashMap<>();
        long batchBytes = 0;
        for (LogQueue.Entry entry : group.entries()) {
            LogRecord record = entry.record();
            if (record instanceof LogRecord.Proposed proposed) {
                batchBytes += store(proposed.batch(), requireNonNull(entry.slot()));
            } else if (record instanceof LogRecord.Locked locked) {
                Slot slot = requireNonNull(entry.slot());
                batchBytes += store(locked.lock().batch(), slot);
                appender.addLock(
                        slot.instance,
                        new CertifiedBatchPosition(slot.position, locked.lock().certificate()));
            } else if (record instanceof LogRecord.Decided next) {
                Slot slot = requireNonNull(entry.slot());
                batchBytes += store(next.decision().batch(), slot);
                CertifiedBatchPosition decision = new CertifiedBatchPosition(
                        slot.position, next.decision().certificate());
                decided.put(slot.instance, appender.addDecision(slot.instance, decision));
            } else if (record instanceof LogRecord.Skipped skipped) {
                appender.addVotes(appender.votes().withDecision(skipped.decision()));
            } else if (record instanceof LogRecord.Entered entered) {
                appender.addVotes(appender.votes().withRegency(entered.regency()));
            } else {
                appender.addVotes(appender.votes().withLost(((LogRecord.Loss) record).lost()));
            }
        }
        appender.mark();
        appender.flush();
        decided.forEach(decisions::onWritten);
        queue.onWritten(batchBytes);
        writtenTicket = group.ticket();
        return group.sync();
    }

    /** Writes a batch unless it is stored already, and returns the bytes by which that reduces the backlog. */
    private long store(Batch batch, Slot slot) throws IOException {
        if (slot.position != Slot.UNWRITTEN) {
            return 0;
        }
        slot.position = appender.addBatch(batch);
        return batch.size();
    }

    private void onSync() throws IOException {
        long ticket;
        synchronized (appender) {
            if (stopped.get()) {
                return;
            }
            appender.sync(synced);
            ticket = writtenTicket;
            covered = new Covered(appender.sequence(), appender.votes().decided());
            // Record the synced offset before any vote relies on the sync. Otherwise, if the process were killed and
            // these records then damaged, recovery would take the damage for a torn write.
            appender.mark();
            appender.flush();
        }
        if (!stopped.get()) {
            requireNonNull(listener).onSynced(ticket);
        }
        writeSoon.ask();
        if (obsolete() != null) {
            tidyInBackground.ask();
        }
    }

    /**
     * The oldest segment, if it is no longer needed. A lock is on an instance after the last decision, so the segment
     * that holds its batch is never returned.
     */
    private @Nullable Segment obsolete() {
        Covered now = covered;
        return segments.obsolete(now.sequence(), Math.min(now.decided(), decisions.discarded()));
    }

    private void onTidy() throws IOException {
        for (Segment segment = obsolete(); segment != null && !stopped.get(); segment = obsolete()) {
            segments.remove(segment);
            pool.recycle(segment);
        }
        // Keep about as many free files as there are segments in use, since each checkpoint period reuses that many.
        if (pool.shrink(segments.count() + SPARE_FILES)) {
            tidyInBackground.ask();
        }
    }

    private void attempt(Step step) {
        try {
            if (!stopped.get()) {
                step.run();
            }
        } catch (IOException | RuntimeException | Error e) {
            if (!stopped.getAndSet(true)) {
                unreported.set(failure(e));
                executor.now(this::reportFailure);
            }
        }
    }

    /**
     * Reports a failure once. Background work can fail before there is a listener, so this also runs when one is set.
     */
    private void reportFailure() {
        Listener hearing = listener;
        if (hearing != null) {
            IOException failure = unreported.getAndSet(null);
            if (failure != null) {
                hearing.onFailure(failure);
            }
        }
    }

    private IOException failure(Throwable cause) {
        String why = cause.getClass() == IOException.class ? cause.getMessage() : cause.toString();
        return new IOException("The log in " + directory + " has stopped. " + why, cause);
    }

    /**
     * Writes and syncs what is queued. It works on the caller's thread, since a simulated executor cannot be waited
     * for.
     */
    public void close() {
        synchronized (appender) {
            try (appender) {
                if (!stopped.getAndSet(true)) {
                    writeQueued();
                    appender.force();
                    appender.settle(appender.votes().withUnsyncedBoot(null));
                }
            } catch (IOException e) {
                LOG.error("{}", failure(e).getMessage());
            } finally {
                pool.stop();
            }
        }
    }
}
