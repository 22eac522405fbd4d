package io.quorate.durability.backup;

import io.quorate.Progress;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.ledger.Ledger;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt of a salvage. It loads one replica's checkpoint, and runs every later decision that any of the logs can
 * prove. At each instance where another replica has a checkpoint it compares digests, which shows who agrees with the
 * starting state.
 */
final class SalvageReplay {
    /** A checkpoint whose proofs have been verified, and the replica that holds it. */
    record ProvenCheckpoint(ReplicaFiles owner, Checkpoint checkpoint) {
        long instance() {
            return checkpoint.instance();
        }

        int id() {
            return owner.replica.id();
        }

        @Override
        public String toString() {
            return "replica " + id() + "'s checkpoint of instance " + instance();
        }
    }

    final ProvenCheckpoint start;
    final Set<Integer> agreeing = new TreeSet<>();
    final Set<Integer> differing = new TreeSet<>();

    private final List<ReplicaFiles> replicas;
    private final List<ProvenCheckpoint> points;
    private final ReplicatedStateMachine machine;
    private final BackupDraft scratch;
    private final Progress progress;
    private long decided;
    private boolean usedLock;

    SalvageReplay(
            ProvenCheckpoint start,
            List<ReplicaFiles> replicas,
            List<ProvenCheckpoint> points,
            ReplicatedStateMachine machine,
            BackupDraft scratch,
            Progress progress) {
        this.start = start;
        this.replicas = replicas;
        this.points = points;
        this.machine = machine;
        this.scratch = scratch;
        this.progress = progress;
    }

    /** The last instance whose decision was proven. */
    long decided() {
        return decided;
    }

    /** Whether one more batch was executed, which was locked but is not known to be decided. */
    boolean usedLock() {
        return usedLock;
    }

    /**
     * Runs the replay, and leaves the state machine at its end. A bad starting checkpoint causes a
     * {@link MalformedException}.
     */
    void run() throws IOException, MalformedException {
        restore();
        long last = replicas.stream()
                .mapToLong(replica -> replica.files.votes().decided())
                .max()
                .orElse(0);
        compare(start.checkpoint());
        for (Decision next = nextDecision(); next != null; next = nextDecision()) {
            machine.replay(next);
            progress.report(
                    "Replaying the log",
                    next.instance() - start.instance(),
                    Math.max(last, next.instance()) - start.instance());
            if (!unheard().isEmpty()) {
                compareOwn();
            }
        }
        decided = machine.ledger().instance();
        // Locks are synced and decisions are not, so after a power cut the logs may hold an acknowledged batch only as
        // a lock.
        Optional<LockedBatch> lock = replicas.stream()
                .flatMap(replica ->
                        Stream.ofNullable(replica.files.votes().lock()).filter(held -> isNext(held, replica)))
                .max(Comparator.comparingLong(held -> held.certificate().regency()));
        usedLock = lock.isPresent();
        if (usedLock) {
            machine.replay(new Decision(lock.get().batch(), lock.get().certificate()));
        }
    }

    private void restore() throws MalformedException {
        Checkpoint checkpoint = start.checkpoint();
        String task = "Loading " + start;
        MessageDigest hash = Digest.sha256();
        try (InputStream file = start.owner().files.read(checkpoint, 0)) {
            InputStream in = new DigestInputStream(
                    new ProgressInputStream(file, done -> progress.report(task, done, checkpoint.bytes())), hash);
            machine.restore(in, checkpoint);
            in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new MalformedException(String.valueOf(e.getMessage()));
        }
        ByteReader.require(Digest.finish(hash).equals(checkpoint.digest()), "its state does not have its digest");
    }

    private @Nullable Decision nextDecision() {
        Ledger ledger = machine.ledger();
        for (ReplicaFiles replica : replicas) {
            Decision next = read(replica, ledger.instance());
            if (next != null && ledger.isFollowedBy(next, replica.signatures) && ReplicaFiles.isWhole(next.batch())) {
                return next;
            }
        }
        return null;
    }

    /**
     * Treats an unreadable decision as missing. Another log may have it, and otherwise the salvage reports where it
     * ended.
     */
    private static @Nullable Decision read(ReplicaFiles replica, long after) {
        try {
            return replica.files.decisionAfter(after);
        } catch (IOException e) {
            return null;
        }
    }

    private boolean isNext(LockedBatch lock, ReplicaFiles replica) {
        return machine.ledger().isExtendedBy(lock.batch().header(), replica.signatures.clusterId())
                && replica.holds(lock, machine.ledger().view());
    }

    /** The checkpoints at the machine's instance, of replicas that have not agreed yet. */
    private List<ProvenCheckpoint> unheard() {
        return points.stream()
                .filter(point -> point.instance() == machine.ledger().instance() && !agreeing.contains(point.id()))
                .toList();
    }

    /**
     * Compares a snapshot with the checkpoints at this instance. After a match, the state is restored from that
     * snapshot, because a crafted checkpoint could have left state in the service that its snapshots do not show.
     */
    private void compareOwn() throws IOException, MalformedException {
        progress.report("Comparing the replicas at instance " + machine.ledger().instance(), 0, 0);
        Checkpoint own = machine.save(scratch.rewrite());
        if (compare(own)) {
            try (InputStream in = scratch.read()) {
                machine.restore(in, own);
            }
        }
    }

    private boolean compare(Checkpoint own) {
        int before = agreeing.size();
        for (ProvenCheckpoint point : unheard()) {
            (point.checkpoint().digest().equals(own.digest()) ? agreeing : differing).add(point.id());
        }
        return agreeing.size() > before;
    }
}
