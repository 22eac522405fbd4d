package io.quorate.testkit.simulation.check;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.VoteSubject;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Checks that every certificate on which a replica acts is backed by a real quorum. It counts the votes that correct
 * replicas really sent, with its own quorum arithmetic and without looking at signatures, so it shares no bug with the
 * product. It catches a wrongly accepted certificate at once, even in a run where no harm results.
 *
 * <p>It also checks that no correct replica votes for another batch in a later regency once a quorum has accepted one,
 * and that none accuses a correct replica.
 */
public final class QuorumChecker {
    private record Slot(long view, long instance) {}

    private final Consumer<String> violations;
    private final Set<Integer> liars;
    private final boolean byzantine;
    private final Map<Long, View> views = new HashMap<>();
    private final Map<VoteSubject, Set<Integer>> voters = new HashMap<>();
    private final Map<Digest, Set<VoteSubject>> acceptsOf = new HashMap<>();
    private long highestAccepted;
    /**
     * For each instance, the earliest ACCEPT that has a quorum of votes, whether or not any replica has collected them.
     */
    private final Map<Slot, VoteSubject> chosen = new HashMap<>();

    /**
     * Makes a checker that assumes the lying replicas to have voted for everything. Their set may grow during the run.
     */
    public QuorumChecker(View view, Set<Integer> liars, Consumer<String> violations) {
        this.violations = violations;
        this.liars = liars;
        byzantine = view.model() == FaultModel.BYZANTINE;
        views.put(view.number(), view);
    }

    /** Records and checks a message that a correct replica sends. */
    public void onSend(int replica, Message message) {
        if (message instanceof PeerMessage.Accusation accusation
                && !liars.contains(accusation.proof().culprit())) {
            violations.accept("Replica " + replica + " holds evidence against the correct replica "
                    + accusation.proof().culprit());
        }
        if (message instanceof ReplyMessage.Tentative reply
                && !voters.getOrDefault(reply.accept(), Set.of()).contains(replica)) {
            violations.accept("Replica " + replica + " replied tentatively without having cast " + reply.accept());
        }
        if (!(message instanceof PeerMessage.Ballot ballot)) {
            return;
        }
        VoteSubject subject = ballot.subject();
        voters.computeIfAbsent(subject, absent -> new HashSet<>()).add(replica);
        if (subject.kind() == VoteSubject.Kind.STOP) {
            return;
        }
        if (subject.kind() == VoteSubject.Kind.ACCEPT) {
            acceptsOf
                    .computeIfAbsent(subject.digest(), absent -> new HashSet<>())
                    .add(subject);
            highestAccepted = Math.max(highestAccepted, subject.instance());
        }
        Slot slot = new Slot(subject.view(), subject.instance());
        VoteSubject earlier = chosen.get(slot);
        if (earlier != null
                && earlier.regency() < subject.regency()
                && !earlier.digest().equals(subject.digest())) {
            violations.accept("Replica " + replica + " voted for " + subject + " after a quorum had cast " + earlier);
        } else if (subject.kind() == VoteSubject.Kind.ACCEPT
                && hasQuorum(subject)
                && (earlier == null || subject.regency() < earlier.regency())) {
            chosen.put(slot, subject);
        }
    }

    /** Checks the certificate in a record that a replica appends to its log. */
    public void onAppend(int replica, LogRecord record) {
        QuorumCertificate believed = null;
        if (record instanceof LogRecord.Locked locked && byzantine) {
            believed = locked.lock().certificate();
        } else if (record instanceof LogRecord.Decided decided) {
            believed = decided.decision().certificate();
            View next = decided.decision().batch().header().nextView();
            if (next != null) {
                views.put(next.number(), next);
            }
        } else if (record instanceof LogRecord.Skipped skipped) {
            believed = skipped.decision();
        } else if (record instanceof LogRecord.Entered entered) {
            believed = entered.regency().stops();
        }
        if (believed != null && !hasQuorum(believed.subject())) {
            violations.accept(
                    "Replica " + replica + " believed a certificate that no quorum voted for: " + believed.subject());
        }
    }

    /** Whether a quorum has accepted this batch in one regency. */
    public boolean isChosen(Digest batch) {
        return acceptsOf.getOrDefault(batch, Set.of()).stream().anyMatch(this::hasQuorum);
    }

    /** The last instance for which a correct replica has cast ACCEPT. */
    public long highestAccepted() {
        return highestAccepted;
    }

    private boolean hasQuorum(VoteSubject subject) {
        Set<Integer> all = new HashSet<>(liars);
        all.addAll(voters.getOrDefault(subject, Set.of()));
        View view = views.get(subject.view());
        if (view != null && !view.heavy().isEmpty()) {
            // An ordinary vote weighs 1, a heavy one 1 + spares/f, and a quorum needs 2(f + spares) + 1.
            int f = view.f();
            int spares = view.members().size() - 3 * f - 1;
            long cast = view.ids().stream().filter(all::contains).count();
            long heavy = view.heavy().stream().filter(all::contains).count();
            return heavy * spares >= f * (2L * (f + spares) + 1 - cast);
        }
        return view != null
                && view.ids().stream().filter(all::contains).count()
                        > (view.members().size() + (byzantine ? view.f() : 0)) / 2;
    }
}
