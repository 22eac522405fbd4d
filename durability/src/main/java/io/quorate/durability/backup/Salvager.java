package io.quorate.durability.backup;

import io.quorate.Backup;
import io.quorate.ConfigurationException;
import io.quorate.DisagreementException;
import io.quorate.LocalFailureException;
import io.quorate.Progress;
import io.quorate.Salvage;
import io.quorate.codec.MalformedException;
import io.quorate.durability.backup.SalvageReplay.ProvenCheckpoint;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Recovers a backup from the files of stopped replicas, for a cluster that can no longer form a quorum. It finds the
 * newest state that the files support, and reports two things about it.
 *
 * <p>The state is <em>vouched</em> if the checkpoints of f+1 members agree with it, so that it cannot be a faulty
 * replica's invention. It is <em>complete</em> if enough intact logs were read to rule out that an acknowledged request
 * is missing.
 */
final class Salvager {
    private record Outcome(Backup backup, boolean vouched, boolean complete, List<String> notes) implements Salvage {}

    private final List<ReplicaFiles> replicas;
    private final ReplicatedStateMachine machine;
    private final BackupDraft draft;
    private final Progress progress;
    private final List<ProvenCheckpoint> points = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    Salvager(List<ReplicaFiles> replicas, ReplicatedStateMachine machine, BackupDraft draft, Progress progress) {
        this.replicas = replicas;
        this.machine = machine;
        this.draft = draft;
        this.progress = progress;
    }

    Salvage run() throws IOException {
        for (ReplicaFiles replica : replicas) {
            for (Checkpoint checkpoint : replica.files.checkpoints()) {
                ProvenCheckpoint point = new ProvenCheckpoint(replica, checkpoint);
                try {
                    replica.prove(checkpoint);
                    points.add(point);
                } catch (IOException | MalformedException e) {
                    reject(point, e);
                }
            }
        }
        SalvageReplay chosen = choose();
        // A restored service is not told that its cluster is new, so it would never grant the first client its rights.
        if (machine.ledger().instance() == 0 && machine.ledger().requests() == 0) {
            throw new ConfigurationException(
                    "These replicas have decided nothing, so there is no state to restore. Make a new cluster instead.");
        }
        progress.report("Writing the state", 0, 0);
        Backup backup = draft.publish(machine.saveBackup(draft.rewrite()).digest());
        notes.add("The state is " + chosen.start + ", and the certified log up to instance " + chosen.decided() + ".");
        if (chosen.usedLock()) {
            notes.add("Instance " + backup.instance()
                    + " is included. It was locked, and may or may not have been decided.");
        }
        boolean vouched = judgeState(chosen);
        boolean complete = judgeEnd(backup);
        return new Outcome(backup, vouched, complete, List.copyOf(notes));
    }

    /**
     * Picks the replay to use, and leaves the state machine at its end. It first tries the checkpoints from which the
     * most replicas can be compared, and among those the newest.
     */
    private SalvageReplay choose() throws IOException {
        List<ProvenCheckpoint> starts = new ArrayList<>(points);
        starts.sort(Comparator.comparingLong(this::witnesses)
                .thenComparingLong(ProvenCheckpoint::instance)
                .reversed());
        long newest =
                points.stream().mapToLong(ProvenCheckpoint::instance).max().orElse(0);
        List<SalvageReplay> tried = new ArrayList<>();
        for (ProvenCheckpoint start : starts) {
            SalvageReplay replay = replay(start);
            if (replay != null) {
                tried.add(replay);
                if (replay.decided() >= newest && isBelievable(replay, tried)) {
                    return replay;
                }
            }
        }
        Optional<SalvageReplay> best = tried.stream()
                .filter(replay -> isBelievable(replay, tried))
                .max(Comparator.comparingLong(SalvageReplay::decided));
        if (best.isEmpty() && !tried.isEmpty()) {
            throw new DisagreementException("The replicas' states differ, and no f+1 of these directories support one."
                    + " Add more directories, or name only those that you trust.");
        }
        SalvageReplay again = best.isEmpty() ? null : replay(best.get().start);
        if (again == null) {
            throw new ConfigurationException(
                    ("No state can be recovered from these directories. " + String.join(" ", notes)).strip());
        }
        return again;
    }

    private long witnesses(ProvenCheckpoint start) {
        return points.stream()
                .filter(point -> point.instance() >= start.instance())
                .map(ProvenCheckpoint::id)
                .distinct()
                .count();
    }

    /**
     * Whether a replay may be used. Once any two replicas are known to differ, only a state that f+1 members support
     * may be.
     */
    private boolean isBelievable(SalvageReplay replay, List<SalvageReplay> tried) {
        return isVouched(replay) || tried.stream().allMatch(other -> other.differing.isEmpty());
    }

    private @Nullable SalvageReplay replay(ProvenCheckpoint start) throws IOException {
        SalvageReplay replay = new SalvageReplay(start, replicas, points, machine, draft, progress);
        try {
            replay.run();
            return replay;
        } catch (MalformedException | LocalFailureException | IllegalStateException e) {
            reject(start, e);
            return null;
        }
    }

    private void reject(ProvenCheckpoint point, Exception cause) {
        notes.add("Nothing came of " + point + ": " + cause.getMessage() + ".");
    }

    private boolean judgeState(SalvageReplay chosen) {
        boolean vouched = isVouched(chosen);
        notes.add(
                vouched
                        ? "The checkpoints of replicas " + chosen.agreeing + " vouch for it."
                        : "It is unvouched: it rests on the checkpoints of replicas " + chosen.agreeing
                                + " alone, and it takes " + (quorum().f() + 1) + " to rule out a faulty one.");
        if (!chosen.differing.isEmpty()) {
            notes.add("Replicas " + chosen.differing + " hold a checkpoint that differs from it.");
        }
        return vouched;
    }

    /**
     * Returns whether no acknowledged request can be missing, and adds notes on that. A decided batch was locked by a
     * quorum, so a set of intact logs that shares a truthful replica with every quorum must contain it.
     */
    private boolean judgeEnd(Backup backup) {
        Set<Integer> whole = new TreeSet<>();
        boolean beyond = false;
        for (ReplicaFiles replica : replicas) {
            VotingState votes = replica.files.votes();
            long last = votes.lock() == null ? votes.decided() : votes.lock().instance();
            for (Checkpoint checkpoint : replica.files.checkpoints()) {
                last = Math.max(last, checkpoint.instance());
            }
            if (last > backup.instance()) {
                beyond = true;
                notes.add("Replica " + replica.replica.id() + " got as far as instance " + last + ", but instance "
                        + (backup.instance() + 1) + " is damaged or missing in every log.");
            } else if (votes.lost()) {
                notes.add("Replica " + replica.replica.id() + " has lost the end of its log.");
            } else if (isMember(replica.replica.id())) {
                whole.add(replica.replica.id());
            }
        }
        int needed = quorum().n() - quorum().fewest() + quorum().liars() + 1;
        boolean complete = !beyond && quorum().meetsEveryQuorum(whole);
        notes.add(
                complete
                        ? "No acknowledged request is missing, unless the cluster ran on after these directories were copied."
                        : "Requests after position " + backup.position() + " (" + backup.time()
                                + ") may be missing, even" + " acknowledged ones: it takes the whole logs of " + needed
                                + " replicas" + (quorum().heavy().isEmpty() ? "" : ", or of a quorum,")
                                + " to rule that out.");
        return complete;
    }

    /**
     * Whether f+1 current members agree. Learners and former members do not count, since any number of them may be
     * faulty.
     */
    private boolean isVouched(SalvageReplay replay) {
        return quorum().outnumbersFaults(
                        (int) replay.agreeing.stream().filter(this::isMember).count());
    }

    private boolean isMember(int id) {
        View view = machine.ledger().view();
        return view.member(id) != null
                && replicas.stream().anyMatch(one -> one.replica.id() == id && view.lists(one.replica.member()));
    }

    private Quorum quorum() {
        return machine.ledger().view().quorum();
    }
}
