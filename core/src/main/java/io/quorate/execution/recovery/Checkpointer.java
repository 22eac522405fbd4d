package io.quorate.execution.recovery;

import io.quorate.codec.MalformedException;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.CountedEvent;
import io.quorate.host.MetricsProbe;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.Quorum;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes this replica's checkpoints when they are due, restores the state from them, and writes the states for backups.
 *
 * <p>The state must stand at a decided instance whenever it is written. A checkpoint of an undecided batch could not be
 * undone, and would have no certificate.
 */
public final class Checkpointer {
    private static final Logger LOG = LoggerFactory.getLogger(Checkpointer.class);

    /** A checkpoint that takes less than this causes no warning, even if several replicas pause together. */
    private static final long NOTICEABLE_MILLIS = 200;

    /** A stop is not delayed by a checkpoint to avoid a replay that is shorter than this. */
    private static final long LONG_REPLAY_MILLIS = 1000;

    private final ReplicaHost host;
    private final ReplicatedStateMachine machine;
    private final CheckpointStore checkpoints;
    private final BooleanSupplier stopping;
    private final Runnable onPublished;
    private final CheckpointSchedule schedule;
    /**
     * When this replica last reached its point in the period. It is null if the time since then would be misleading.
     */
    private @Nullable Long lastMillis;

    /** How long the batches since the last checkpoint took to run. */
    private long replayMillis;

    /** How long the last checkpoint took to write. */
    private long writingMillis;

    public Checkpointer(
            ReplicaHost host, ReplicatedStateMachine machine, BooleanSupplier stopping, Runnable onPublished) {
        this.stopping = stopping;
        this.host = host;
        this.machine = machine;
        this.checkpoints = host.storage().checkpoints();
        this.onPublished = onPublished;
        schedule = new CheckpointSchedule(host.settings().checkpointing(), host.self());
    }

    /**
     * Saves the service's initial state as the first checkpoint, and returns true. It does nothing if there is a
     * checkpoint already, or if the cluster began from a backup, whose state must then come from a peer.
     */
    boolean startAfresh() throws IOException {
        if (!checkpoints.list().isEmpty() || host.keys().genesis().initialState() != null) {
            return false;
        }
        take();
        return true;
    }

    /** Restores the newest checkpoint that is whole, discarding damaged ones. Returns false if none is left. */
    boolean restore() throws IOException {
        for (Checkpoint checkpoint : checkpoints.list()) {
            try (InputStream in = checkpoints.read(checkpoint, 0)) {
                machine.restore(in, checkpoint);
                schedule.begin(machine.ledger(), checkpoint.bytes());
                replayMillis = 0;
                lastMillis = null;
                return true;
            } catch (MalformedException e) {
                // The checksums passed, so it is not damaged. Another release wrote it, and it must not be discarded.
                throw new IOException(
                        "The checkpoint of instance " + checkpoint.instance() + " cannot be used: " + e.getMessage(),
                        e);
            } catch (IOException e) {
                if (stopping.getAsBoolean()) {
                    throw e;
                }
                LOG.warn(
                        "Replica {} discards its checkpoint of instance {}: {}",
                        host.self(),
                        checkpoint.instance(),
                        e.getMessage());
                host.count(CountedEvent.DAMAGED_CHECKPOINT);
                checkpoints.discard(checkpoint);
            }
        }
        return false;
    }

    /**
     * Discards every checkpoint but the transferred one. The others are wrong, or a gap separates them from the log.
     */
    void adopt(Checkpoint vouched) throws IOException {
        for (Checkpoint other : checkpoints.list()) {
            if (other.instance() != vouched.instance()) {
                checkpoints.discard(other);
            }
        }
        schedule.begin(machine.ledger(), vouched.bytes());
        schedule.passOverNextPoint(); // Another checkpoint so soon would slow the catching up.
        lastMillis = null;
        onPublished.run();
    }

    /** Counts the bytes of state that a batch's audit and backup covered, which is 0 for most batches. */
    public void onSnapshot(long bytes) {
        schedule.onSnapshot(bytes, machine.resultBytes());
    }

    public void onExecuted(long tookMillis) {
        replayMillis += tookMillis;
    }

    /**
     * Takes a checkpoint before a stop if the next start would otherwise replay for longer than a checkpoint takes. The
     * time that the batches took is a lower bound for their replay, since a new process has yet to compile its code.
     */
    public void takeIfReplayIsLong() throws IOException {
        if (isReplayLong()) {
            take();
        }
    }

    public boolean isReplayLong() {
        return !host.settings().memoryOnly() && replayMillis > Math.max(LONG_REPLAY_MILLIS, writingMillis);
    }

    /**
     * Takes a checkpoint if the schedule says so. Periods pass quickly during a replay, so their length causes no
     * warning then.
     */
    public void takeIfDue(boolean replaying) throws IOException {
        if (schedule.hasTooManySnapshots(machine.ledger())) {
            take();
        } else if (schedule.reachesPoint(machine.ledger())) {
            long startMillis = host.now();
            if (schedule.isWorthWriting(machine.ledger(), machine.resultBytes())) {
                take();
            }
            if (lastMillis != null && !replaying) {
                warnIfCrowded(host.now() - startMillis, startMillis - lastMillis);
            }
            lastMillis = replaying ? null : startMillis;
        }
    }

    /** Replicas start 1/n of a period apart, and clients notice once more than f of them pause together. */
    private void warnIfCrowded(long tookMillis, long periodMillis) {
        Quorum quorum = machine.ledger().view().quorum();
        if (quorum.f() > 0 && tookMillis > NOTICEABLE_MILLIS && tookMillis * quorum.n() > periodMillis * quorum.f()) {
            LOG.warn(
                    "A checkpoint took {} ms and the period only {} ms, so more than {} of {} replicas pause at once;"
                            + " raise checkpoint.period and checkpoint.period-bytes until it lasts over {} ms",
                    tookMillis,
                    periodMillis,
                    quorum.f(),
                    quorum.n(),
                    tookMillis * quorum.n() / quorum.f());
        }
    }

    public void take() throws IOException {
        long startMillis = host.now();
        host.probe().begin(MetricsProbe.Stage.CHECKPOINT);
        Checkpoint checkpoint;
        try (CheckpointStore.Draft draft = checkpoints.create()) {
            checkpoint = machine.save(draft.out());
            draft.publish(checkpoint);
        }
        LOG.info(
                "Replica {} checkpointed instance {}: {} bytes in {} ms",
                host.self(),
                checkpoint.instance(),
                checkpoint.bytes(),
                host.now() - startMillis);
        host.probe().end(MetricsProbe.Stage.CHECKPOINT);
        host.count(CountedEvent.CHECKPOINTED);
        replayMillis = 0;
        writingMillis = host.now() - startMillis;
        schedule.begin(machine.ledger(), checkpoint.bytes());
        onPublished.run();
    }

    /**
     * Writes the state for a backup into a draft, and hands the draft to the owner. It returns null if the disk fails.
     * Only the client's backup depends on this write, so a failure does not stop the replica.
     */
    public @Nullable Checkpoint writeBackup(BiConsumer<Checkpoint, CheckpointStore.Draft> owner) throws IOException {
        long startMillis = host.now();
        host.probe().begin(MetricsProbe.Stage.CHECKPOINT);
        CheckpointStore.Draft draft = null;
        try {
            draft = checkpoints.create();
            Checkpoint description = machine.saveBackup(draft.out());
            draft.read(description.bytes()).close(); // Writes the last block, which may not fit either.
            LOG.info(
                    "Replica {} wrote instance {} for a backup: {} bytes in {} ms",
                    host.self(),
                    description.instance(),
                    description.bytes(),
                    host.now() - startMillis);
            owner.accept(description, draft);
            return description;
        } catch (IOException e) {
            if (stopping.getAsBoolean()) {
                throw e;
            }
            LOG.warn("Replica {} cannot write its state for a backup: {}", host.self(), e.getMessage());
            if (draft != null) {
                draft.close();
            }
            return null;
        } finally {
            host.probe().end(MetricsProbe.Stage.CHECKPOINT);
        }
    }
}
