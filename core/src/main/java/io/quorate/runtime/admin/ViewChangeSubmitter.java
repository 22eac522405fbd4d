package io.quorate.runtime.admin;

import io.quorate.ClusterStatus;
import io.quorate.RefusedException;
import io.quorate.ReplicaStatus;
import io.quorate.UnavailableException;
import io.quorate.crypto.Signer;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.message.ClientMessage.Submit;
import io.quorate.message.TransferMessage.FetchViews;
import io.quorate.message.TransferMessage.Views;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.runtime.client.ClientEngine;
import io.quorate.runtime.client.ClientHandle;
import io.quorate.runtime.client.ClusterStatusReport;
import io.quorate.runtime.client.ReplicaPoll;
import io.quorate.runtime.support.NativeSignatureLoader;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Submits one change of the view, and waits until it has taken effect.
 *
 * <p>It first asks the replicas for their status, and refuses a change that would leave fewer live members than a
 * quorum, because such a cluster could not even undo it. A change is signed for one view, so if another change is
 * decided first, this one is worked out and signed again.
 */
final class ViewChangeSubmitter {
    private static final long REPEAT_MILLIS = 500;

    /**
     * How long to keep checking before refusing for lack of live members, since a replica may be just about to vote or
     * to answer.
     */
    private static final long DOUBT_MILLIS = 2000;

    private final ClientHandle client;
    private final ClientEngine engine;
    private final Signer key;

    ViewChangeSubmitter(ClientHandle client, Signer key) {
        this.client = client;
        this.engine = client.engine();
        this.key = key;
    }

    /**
     * Computes the change from the cluster's current state. It is called again on every check, because the view may
     * have changed.
     */
    interface Plan {
        ViewAmendment of(View view, ClusterStatus status);

        /** Returns why the change must wait until the view has more members, or null if it need not. */
        default @Nullable String lackOfMembers(View view) {
            return null;
        }
    }

    /**
     * Carries the plan out, and returns a view that contains the change. Unless {@code leader} is
     * {@code ReconfigurationBundle.ANY_LEADER}, that replica has also been made the leader.
     */
    View carryOut(Plan plan, int leader) {
        long deadline = client.deadline();
        long doubtUntil = Math.min(deadline, engine.now() + DOUBT_MILLIS);
        long sentIn = -1;
        while (true) {
            ClusterStatusReport status = survey(sentIn >= 0);
            View view = status.members();
            ViewAmendment amendment = plan.of(view, status);
            boolean led = leader == ReconfigurationBundle.ANY_LEADER
                    || status.leader() == leader
                    || (sentIn >= 0 && view.number() > sentIn && view.firstLeader() == leader);
            boolean current = view.quorum().reachedBy(status.inView());
            // A quorum must vote in the view as well. An outdated view might also seem to contain the change, and the
            // replicas that have left are needed until the new view works.
            if (amendment.applyTo(view).equals(view) && led && current) {
                return view;
            }
            String lack = plan.lackOfMembers(view);
            if (lack != null) {
                doubtUntil = Math.min(deadline, engine.now() + DOUBT_MILLIS);
            }
            // A change that has been sent in this view may still be decided, so it must no longer be reported as
            // refused.
            String objection =
                    sentIn == view.number() ? null : lack != null ? lack : objection(amendment, leader, status);
            boolean mayPass = lack != null
                    ? hasRunningLearner(status) && engine.now() < deadline
                    : amendment.objection(view) == null && engine.now() < doubtUntil;
            if (objection != null && current && !mayPass) {
                throw new RefusedException(objection);
            }
            if (engine.now() >= deadline) {
                throw engine.reachability()
                        .explain(new UnavailableException(
                                sentIn >= 0
                                        ? "The change has not taken effect in time, and may yet."
                                        : "Too few replicas answer for a change to be decided.",
                                sentIn >= 0));
            }
            if (objection == null && current) {
                sentIn = view.number();
                int next = leader == ReconfigurationBundle.ANY_LEADER ? successor(amendment, status) : leader;
                engine.sendToMembers(new Submit(
                        ReconfigurationBundle.of(engine.clusterId(), key, sentIn, amendment, next), -1, false));
            }
            engine.viewTracker().awaitViewAfter(view, objection == null && current ? REPEAT_MILLIS : REPEAT_MILLIS / 5);
        }
    }

    /**
     * Refuses a newcomer whose keys any replica has ever had. The replicas would ignore such a change without saying
     * why. Only they keep the earlier views, so those are fetched and verified here.
     */
    void requireUnusedKeys(View view, Member newcomer) {
        if (view.lists(newcomer) || !engine.isDurable()) {
            return;
        }
        VoteSignatures signatures = new VoteSignatures(engine.genesis().id(), NativeSignatureLoader.scheme());
        long deadline = client.deadline();
        ViewChain known = ViewChain.of(engine.genesis().view());
        while (known.current().number() < view.number()) {
            ViewChain last = ViewChain.of(known.current());
            ReplicaPoll<Views> poll = new ReplicaPoll<>(
                    new FetchViews(last.current().number()),
                    Views.class,
                    page -> !last.follow(page.proofs(), signatures).proofs().isEmpty());
            Views page = engine.ask(poll, deadline, 0).values().stream()
                    .findAny()
                    .orElseThrow(() -> new UnavailableException("No replica gave the earlier views in time.", false));
            known = known.follow(page.proofs(), signatures);
        }
        if (known.bringsKeyBack(new ViewAmendment.Enlist(newcomer).applyTo(known.current()))) {
            throw new RefusedException(
                    "A replica of this cluster has one of those keys already, or has had it, so whoever held it"
                            + " could act as replica " + newcomer.id() + ". Make new ones, in a new file.");
        }
    }

    private ClusterStatusReport survey(boolean sent) {
        try {
            return client.statusReport();
        } catch (UnavailableException e) {
            throw sent ? new UnavailableException(e.getMessage() + " The change may yet be decided.", true) : e;
        }
    }

    private @Nullable String objection(ViewAmendment amendment, int leader, ClusterStatusReport status) {
        View view = status.members();
        String invalid = amendment.objection(view);
        if (invalid != null) {
            return invalid;
        }
        if (amendment.changesMembers() && !engine.isDurable()) {
            return "With log.mode=memory a cluster starts afresh from its first members, so they cannot change.";
        }
        View next = amendment.applyTo(view);
        List<Integer> live = live(next, status);
        if (!next.quorum().reachedBy(live)) {
            return "It would take " + next.quorum().describe() + " to make a quorum, and only " + live
                    + " would be up and voting.";
        }
        if (leader != ReconfigurationBundle.ANY_LEADER && !live.contains(leader)) {
            return "Replica " + leader + " cannot lead: the members that are up and voting are " + live + ".";
        }
        List<Integer> behind = status.replicas().stream()
                .filter(row -> row.serviceVersion() < next.serviceVersion())
                .map(ReplicaStatus::id)
                .toList();
        return next.serviceVersion() > view.serviceVersion() && !behind.isEmpty()
                ? "Replicas " + behind + " are down, or do not support version " + next.serviceVersion() + "."
                : null;
    }

    private static boolean hasRunningLearner(ClusterStatusReport status) {
        return status.replicas().stream()
                .anyMatch(row -> status.members().member(row.id()) == null && row.state() != ReplicaStatus.State.DOWN);
    }

    /**
     * The members of the next view that are up and voting now. A member whose keys or address would change is left out,
     * because it may not come back.
     */
    private static List<Integer> live(View next, ClusterStatusReport status) {
        return status.replicas().stream()
                .filter(row -> row.state() == ReplicaStatus.State.VOTING)
                .map(ReplicaStatus::id)
                .filter(id -> next.member(id) != null
                        && Objects.equals(next.member(id), status.members().member(id)))
                .toList();
    }

    /**
     * Chooses the leader of the next view. If the current leader leaves, the next in line might be down, so the live
     * member that has executed the most is named.
     */
    private static int successor(ViewAmendment amendment, ClusterStatusReport status) {
        List<Integer> live = live(amendment.applyTo(status.members()), status);
        return live.contains(status.leader())
                ? ReconfigurationBundle.ANY_LEADER
                : status.replicas().stream()
                        .filter(row -> live.contains(row.id()))
                        .max(Comparator.comparingLong(ReplicaStatus::executed))
                        .map(ReplicaStatus::id)
                        .orElse(ReconfigurationBundle.ANY_LEADER);
    }
}
