package io.quorate.testkit.simulation.check;

import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.vote.VoteSubject;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;

/**
 * Checks that no correct replica contradicts what it has sent, even across crashes and power cuts. It must not propose
 * or vote for two batches in one instance and regency, vote in a regency that it has left, or leave an ACCEPT out of a
 * later STOPDATA. This catches a vote that is sent before its log record is durable.
 */
public final class VoteChecker {
    private record Slot(int replica, String kind, long view, long regency, long instance) {}

    private record ReplicaInView(int replica, long view) {}

    private static final Comparator<VoteSubject> BY_PROGRESS =
            Comparator.comparingLong(VoteSubject::instance).thenComparingLong(VoteSubject::regency);

    private final Consumer<String> violations;
    private final Map<Slot, Digest> votes = new HashMap<>();
    private final Map<ReplicaInView, Long> reportedRegency = new HashMap<>();
    private final Map<ReplicaInView, VoteSubject> lastAccept = new HashMap<>();

    public VoteChecker(Consumer<String> violations) {
        this.violations = violations;
    }

    public void onSend(int replica, Message message) {
        if (message instanceof PeerMessage.Propose propose) {
            BatchHeader header = propose.header();
            cast(new Slot(replica, "PROPOSE", propose.view(), propose.regency(), header.instance()), header.digest());
        } else if (message instanceof PeerMessage.Ballot ballot
                && ballot.subject().kind() != VoteSubject.Kind.STOP) {
            VoteSubject subject = ballot.subject();
            cast(
                    new Slot(replica, subject.kind().name(), subject.view(), subject.regency(), subject.instance()),
                    subject.digest());
            if (subject.kind() == VoteSubject.Kind.ACCEPT) {
                lastAccept.merge(
                        new ReplicaInView(replica, subject.view()), subject, BinaryOperator.maxBy(BY_PROGRESS));
            }
        } else if (message instanceof PeerMessage.StopData report) {
            onReport(replica, report);
        } else if (message instanceof PeerMessage.Sync sync) {
            sync.reports().stream()
                    .filter(report -> report.vote().voter() == replica)
                    .forEach(report -> onReport(replica, report));
        }
    }

    private void cast(Slot slot, Digest digest) {
        Digest first = votes.putIfAbsent(slot, digest);
        if (first != null && !first.equals(digest)) {
            violations.accept("A replica contradicted itself: " + slot + " was " + first + " and is now " + digest);
        } else if (first == null
                && slot.regency < reportedRegency.getOrDefault(new ReplicaInView(slot.replica, slot.view), 0L)) {
            violations.accept("A replica voted in a regency that it had left: " + slot);
        }
    }

    /**
     * Checks that a STOPDATA reports the replica's last ACCEPT of an earlier regency, as a lock or through a later lock
     * or decision.
     */
    private void onReport(int replica, PeerMessage.StopData report) {
        ReplicaInView replicaInView = new ReplicaInView(replica, report.view());
        reportedRegency.merge(replicaInView, report.regency(), Math::max);
        VoteSubject accepted = lastAccept.get(replicaInView);
        if (accepted == null || accepted.regency() >= report.regency()) {
            return;
        }
        boolean decided = report.decision() != null && report.decision().instance() >= accepted.instance();
        boolean locked =
                report.lock() != null && BY_PROGRESS.compare(report.lock().subject(), accepted) >= 0;
        if (!decided && !locked) {
            violations.accept("Replica " + replica + " forgot its " + accepted + " in its STOPDATA for regency "
                    + report.regency());
        }
    }
}
