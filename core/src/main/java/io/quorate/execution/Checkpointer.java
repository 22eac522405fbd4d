package io.quorate.execution;

import io.quorate.codec.MalformedException;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.host.Probe;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.Ledger;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes this replica's checkpoints at its own point of each period, and restores from them. It also writes backups' states. */
final class Checkpointer {
    private static final Logger LOG = LoggerFactory.getLogger(Checkpointer.class);

    /** A shorter pause is not worth a warning, however it falls. */
    private static final long NOTICEABLE_MILLIS = 200;

    private final Host host;
    private final Machine machine;
    private final Checkpoints checkpoints;
    private final BooleanSupplier stopping;
    private final Runnable onPublished;
    private long periodBytes;
    private long period;
    private @Nullable Long lastMillis;

    Checkpointer(Host host, Machine machine, BooleanSupplier stopping, Runnable onPublished) {
        this.stopping = stopping;
        this.host = host;
        this.machine = machine;
        this.checkpoints = host.storage().checkpoints();
        this.onPublished = onPublished;
    }

    /** Makes the service's initial state the first checkpoint, unless there is one or the cluster began elsewhere. */
    boolean startAfresh() throws IOException {
        if (!checkpoints.list().isEmpty() || host.keys().genesis().initialState() != null) {
            return false;
        }
        beginPeriod(take());
        return true;
    }

    /** Restores the newest checkpoint that is whole, discarding damaged ones. Returns false if none is left. */
    boolean restore() throws IOException {
        for (Checkpoint checkpoint : checkpoints.list()) {
            try (InputStream in = checkpoints.read(checkpoint, 0)) {
                machine.restore(in, checkpoint);
                beginPeriod(checkpoint);
                lastMillis = null;
                return true;
            } catch (MalformedException e) {
                // Its checksums passed, so it is as it was written: by another release, and not to be discarded.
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
                host.count(Event.DAMAGED_CHECKPOINT);
                checkpoints.discard(checkpoint);
            }
        }
        return false;
    }

    /** Keeps only the checkpoint that a transfer brought: the others are wrong, or cut off from the log. */
    void adopt(Checkpoint vouched) throws IOException {
        for (Checkpoint other : checkpoints.list()) {
            if (other.instance() != vouched.instance()) {
                checkpoints.discard(other);
            }
        }
        beginPeriod(vouched);
        period++; // Another so soon would hold up its catching up. The log stays within two periods.
        lastMillis = null;
        onPublished.run();
    }

    /** Takes the period's checkpoint if its point has been passed. While replaying, a period's length says nothing. */
    void takeIfDue(boolean replaying) throws IOException {
        if (period() <= period) {
            return;
        }
        long startMillis = host.now();
        beginPeriod(take());
        long tookMillis = host.now() - startMillis;
        if (lastMillis != null && !replaying) {
            warnIfCrowded(tookMillis, startMillis - lastMillis);
        }
        lastMillis = replaying ? null : startMillis;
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

    Checkpoint take() throws IOException {
        long startMillis = host.now();
        host.probe().begin(Probe.Stage.CHECKPOINT);
        Checkpoint checkpoint;
        try (Checkpoints.Draft draft = checkpoints.create()) {
            checkpoint = machine.save(draft.out());
            draft.publish(checkpoint);
        }
        LOG.info(
                "Replica {} checkpointed instance {}: {} bytes in {} ms",
                host.self(),
                checkpoint.instance(),
                checkpoint.bytes(),
                host.now() - startMillis);
        host.probe().end(Probe.Stage.CHECKPOINT);
        host.count(Event.CHECKPOINTED);
        onPublished.run();
        return checkpoint;
    }

    /** Writes the state for a backup, and hands it to its new owner. */
    Checkpoint writeBackup(BiConsumer<Checkpoint, Checkpoints.Draft> owner) throws IOException {
        long startMillis = host.now();
        // A failure stops the replica, and the storage then deletes the draft.
        Checkpoints.Draft draft = checkpoints.create();
        Checkpoint description = machine.saveBackup(draft.out());
        LOG.info(
                "Replica {} wrote instance {} for a backup: {} bytes in {} ms",
                host.self(),
                description.instance(),
                description.bytes(),
                host.now() - startMillis);
        owner.accept(description, draft);
        return description;
    }

    private void beginPeriod(Checkpoint last) {
        periodBytes = host.settings().checkpointing().periodBytes(last.bytes());
        period = period();
    }

    /** Requests and bytes both use up a period, so neither can exceed its setting, in whatever mix they come. */
    private long period() {
        ReplicaSettings.Checkpointing settings = host.settings().checkpointing();
        Ledger ledger = machine.ledger();
        double periods =
                (double) ledger.requests() / settings.periodRequests() + (double) ledger.weightBytes() / periodBytes;
        View view = ledger.view();
        double offset = settings.staggered()
                ? (double) Math.max(0, view.indexOf(host.self()))
                        / view.members().size()
                : 0;
        return (long) Math.floor(periods - offset);
    }
}
