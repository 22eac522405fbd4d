package io.quorate.durability.backup;

import io.quorate.Progress;
import io.quorate.Verification;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.durability.files.format.FileDamage;
import io.quorate.execution.state.LibraryState;
import io.quorate.maintenance.VerificationFindings;
import io.quorate.membership.View;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Verifies all of one stopped replica's data: checksums, the checkpoints' digests, certificates and the hash chain. It
 * goes on after a fault, and lists up to 100 of them.
 */
final class StoppedReplicaVerifier {
    private static final int MOST_DAMAGE = 100;

    private record Row(
            long instance, long view, boolean onlyLocked, Instant time, int requests, long bytes, String digest)
            implements Verification.Entry {
        static Row of(Batch batch, QuorumCertificate certificate) {
            return new Row(
                    batch.instance(),
                    certificate.subject().view(),
                    certificate.subject().kind() == VoteSubject.Kind.WRITE,
                    Instant.ofEpochMilli(batch.header().timestampMillis()),
                    batch.bundles().stream()
                            .mapToInt(bundle -> bundle instanceof RequestBundle some ? some.count() : 0)
                            .sum(),
                    batch.size(),
                    batch.digest().toHex());
        }
    }

    private final ReplicaFiles evidence;
    private final Progress progress;
    private final List<String> damage = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final Map<Long, Digest> checkpointed = new HashMap<>();
    private long faults;
    private ViewChain views;

    /** The instance from which a start would replay the log; -1 if it has no state to start from. */
    private long base = -1;

    StoppedReplicaVerifier(ReplicaFiles evidence, Progress progress) {
        this.evidence = evidence;
        this.progress = progress;
        views = ViewChain.of(evidence.replica.genesis().view());
    }

    Verification run(Consumer<Verification.Entry> log) throws IOException {
        notes.add("This is replica " + evidence.replica.id() + " of cluster " + evidence.signatures.clusterId() + ".");
        evidence.files.damage().forEach(found -> report(found + "."));
        evidence.files
                .loss()
                .ifPresent(cause -> report("Its votes are lost, so it will have to rejoin: " + cause + "."));
        evidence.files.checkpoints().forEach(this::check);
        VotingState votes = evidence.files.votes();
        if (evidence.replica.genesis().initialState() == null) {
            checkpointed.putIfAbsent(0L, Digest.ZERO);
        }
        if (base < 0 && (votes.decided() > 0 || !checkpointed.containsKey(0L))) {
            report("It has no whole checkpoint.");
        }
        walk(votes.decided(), log);
        check(votes);
        if (votes.lock() != null) {
            log.accept(Row.of(votes.lock().batch(), votes.lock().certificate()));
        }
        if (faults > MOST_DAMAGE) {
            damage.add((faults - MOST_DAMAGE) + " more faults are not listed.");
        }
        return new VerificationFindings(damage, notes);
    }

    private void check(Checkpoint checkpoint) {
        String name = "checkpoint of instance " + checkpoint.instance();
        String task = "Checking the " + name;
        Optional<FileDamage> found =
                evidence.files.verify(checkpoint, done -> progress.report(task, done, checkpoint.bytes()));
        if (found.isPresent()) {
            report(found.get() + ".");
            views = views.follow(checkpoint.views(), evidence.signatures);
            return;
        }
        try {
            LibraryState libraryState = evidence.prove(checkpoint);
            views = views.follow(checkpoint.views(), evidence.signatures);
            checkpointed.put(checkpoint.instance(), libraryState.ledger().head());
            base = Math.max(base, checkpoint.instance());
            notes.add("The " + name + " is whole: " + checkpoint.bytes() + " bytes, up to position "
                    + libraryState.position() + ".");
        } catch (IOException | MalformedException e) {
            report("The " + name + " cannot be used: " + e.getMessage() + ".");
        }
    }

    private void walk(long decided, Consumer<Verification.Entry> log) throws IOException {
        long first = 0;
        long last = 0;
        long count = 0;
        Digest link = null;
        for (Decision next = evidence.files.decisionAfter(0); next != null; next = evidence.files.decisionAfter(last)) {
            if (link == null || next.instance() != last + 1) {
                reportGap(last, next.instance() - 1);
                link = checkpointed.get(next.instance() - 1);
            }
            link = check(next, link, log);
            last = next.instance();
            first = count++ == 0 ? last : first;
            progress.report("Checking the log", last - first + 1, decided - first + 1);
        }
        reportGap(last, decided);
        notes.add(
                count == 0
                        ? "The log holds no decision."
                        : "The log holds " + count + " decisions, from instance " + first + " to " + last + ".");
    }

    /**
     * Reports missing instances after the newest checkpoint. Earlier gaps are normal after truncation or state
     * transfer.
     */
    private void reportGap(long after, long through) {
        long from = Math.max(after, base) + 1;
        if (base >= 0 && from <= through) {
            report("The log lacks instances " + from + " to " + through
                    + ", which follow its newest whole checkpoint.");
        }
    }

    private Digest check(Decision decision, @Nullable Digest before, Consumer<Verification.Entry> log) {
        Batch batch = decision.batch();
        BatchHeader header = batch.header();
        String name = "Instance " + batch.instance();
        if (!header.clusterId().equals(evidence.signatures.clusterId())
                || (before != null && !before.equals(header.previous()))) {
            report(name + " does not continue the hash chain.");
        }
        if (!ReplicaFiles.isWhole(batch)) {
            report(name + " holds other requests than its header lists.");
        }
        View view = viewOf(decision.certificate());
        if (view == null || !evidence.signatures.decides(view, header, decision.certificate())) {
            report(name
                    + (view == null ? " is of a view that these files do not prove." : " has no valid certificate."));
        } else if (header.nextView() != null) {
            views = views.follow(List.of(new ViewProof(header, decision.certificate())), evidence.signatures);
        }
        log.accept(Row.of(batch, decision.certificate()));
        Digest stored = checkpointed.get(batch.instance());
        if (stored != null && !stored.equals(batch.digest())) {
            report(name + " is another batch in the log than in its checkpoint.");
        }
        return batch.digest();
    }

    private void check(VotingState votes) {
        LockedBatch lock = votes.lock();
        View view = lock == null ? null : viewOf(lock.certificate());
        if (lock != null && (view == null || !evidence.holds(lock, view))) {
            report("Its lock on instance " + lock.instance() + " has no valid certificate.");
        }
        if (votes.lost() && evidence.files.loss().isEmpty()) {
            notes.add("It lost its votes earlier, and has yet to rejoin.");
        }
        if (evidence.files.isTorn()) {
            notes.add("The log ends in a torn write, as is normal after a crash.");
        }
    }

    /**
     * The view that was in force at the certificate's instance, or null if the certificate names a view that is not
     * proven.
     */
    private @Nullable View viewOf(QuorumCertificate certificate) {
        if (certificate.subject().view() > views.current().number()) {
            return null;
        }
        return certificate.instance() >= views.current().firstInstance()
                ? views.current()
                : views.through(certificate.instance() - 1).current();
    }

    private void report(String fault) {
        if (++faults <= MOST_DAMAGE) {
            damage.add(fault);
        }
    }
}
