package io.quorate.runtime.admin;

import io.quorate.ConfigurationException;
import io.quorate.identity.CredentialsFile;
import io.quorate.maintenance.MaintenanceProvider.ReplicaExtent;
import io.quorate.maintenance.StoppedReplica;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.runtime.directory.StopRecordFile;
import io.quorate.runtime.directory.StopRecordFile.Stop;
import io.quorate.runtime.directory.ViewFile;
import io.quorate.runtime.support.DurabilityProviders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a request can be skipped without rewriting history.
 *
 * <p>Replicas replay their logs when they start. Skipping a command that has already run would therefore undo a result
 * that its caller may have seen. The check reads the directories of stopped replicas. Up to f of those may belong to
 * faulty replicas, in which any file may be false.
 */
public final class SkipSafetyCheck {
    /**
     * What one stopped replica's directory shows. According to it, the replica has sent no result of an instance above
     * {@code answered}.
     */
    private record ReplicaEvidence(
            Member member, View view, long answered, StopRecordFile.@Nullable Request stoppedBy) {}

    private SkipSafetyCheck() {}

    /**
     * Throws if a replica's checkpoint already includes the request. If {@code proof} is true, it also throws unless
     * the directories show that the request is a query, or that no caller can have its result.
     *
     * @param known the newest view that the administrator knows
     */
    public static void require(View known, List<StoppedReplica> replicas, long position, boolean proof)
            throws IOException {
        List<ReplicaEvidence> allEvidence = new ArrayList<>();
        for (StoppedReplica replica : replicas) {
            ReplicaExtent extent = DurabilityProviders.maintenance().extent(replica);
            if (extent.checkpointed() >= position) {
                throw new ConfigurationException("Replica " + replica.id() + " has executed position " + position
                        + ": its checkpoint stands at position " + extent.checkpointed()
                        + ". To skip it now would fork the state.");
            }
            if (proof) {
                allEvidence.add(testimony(replica, extent));
            }
        }
        if (!proof) {
            return;
        }
        View vouched = newestVouched(known, allEvidence);
        requireProof(vouched, position, allEvidence);
        // A later view may be real, and known to one correct replica only. A false one can only cause a refusal.
        for (ReplicaEvidence evidence : allEvidence) {
            if (evidence.view().number() > vouched.number()) {
                requireProof(evidence.view(), position, allEvidence);
            }
        }
    }

    private static ReplicaEvidence testimony(StoppedReplica replica, ReplicaExtent extent) {
        Stop stop = StopRecordFile.read(replica.directory(), replica.genesis().id());
        View view = new ViewFile(replica.directory(), replica.genesis())
                .orNewer(CredentialsFile.read(replica.directory()).view());
        return stop == null
                ? new ReplicaEvidence(replica.member(), view, extent.reached(), null)
                : new ReplicaEvidence(
                        replica.member(), view, Math.min(extent.reached(), stop.answered()), stop.request());
    }

    /**
     * Finds the newest view that more members report than can be faulty. The administrator may not know it, because
     * some views begin without an administrator, as when a learner gains its vote.
     */
    private static View newestVouched(View known, List<ReplicaEvidence> allEvidence) {
        List<View> claims = ofMembers(known, allEvidence).stream()
                .map(ReplicaEvidence::view)
                .filter(view -> view.number() > known.number())
                .toList();
        return claims.stream()
                .filter(view -> known.quorum().vouchedBy(Collections.frequency(claims, view)))
                .findFirst()
                .map(view -> newestVouched(view, allEvidence))
                .orElse(known);
    }

    /**
     * Throws unless the members of this view show that skipping is safe. A caller accepts a result from f+1 replicas,
     * and f of those may be faulty and now deny having sent it. So a command may have been acknowledged if even one
     * correct replica executed it, and every member must show that it did not.
     */
    private static void requireProof(View view, long position, List<ReplicaEvidence> allEvidence) {
        List<ReplicaEvidence> members = ofMembers(view, allEvidence);
        List<StopRecordFile.Request> failures = members.stream()
                .flatMap(member -> Stream.ofNullable(member.stoppedBy()))
                .toList();
        List<StopRecordFile.Request> matching = failures.stream()
                .filter(request -> request.position() == position)
                .toList();
        if (matching.isEmpty()) {
            Set<Long> others = new TreeSet<>();
            failures.forEach(request -> others.add(request.position()));
            throw unproven("No replica here was stopped by the request at position " + position
                    + (others.isEmpty() ? "" : ", only by " + others) + ", so it may have run.");
        }
        if (view.quorum().vouchedBy((int)
                matching.stream().filter(StopRecordFile.Request::query).count())) {
            return;
        }
        long instance = matching.stream()
                .mapToLong(StopRecordFile.Request::instance)
                .min()
                .orElseThrow();
        Set<Integer> doubtful = new TreeSet<>(view.ids());
        members.stream()
                .filter(member -> member.answered() < instance)
                .forEach(member -> doubtful.remove(member.member().id()));
        if (!doubtful.isEmpty()) {
            throw unproven("Replicas " + doubtful + " are not here, or do not show that they never got past position "
                    + position + ". So it may have run, and they may have given its caller a result.");
        }
        // The lowest reported instance can be relied on only if at least one correct replica has reported one.
        if (!view.quorum().vouchedBy(matching.size())) {
            throw unproven("Too few replicas were stopped by the request at position " + position
                    + " to rule out a liar. Start them all again, so that it stops the others too.");
        }
    }

    /** Keeps the evidence of the view's members, because callers accept results only from members. */
    private static List<ReplicaEvidence> ofMembers(View view, List<ReplicaEvidence> allEvidence) {
        return allEvidence.stream()
                .filter(evidence -> view.member(evidence.member().id()) != null && view.lists(evidence.member()))
                .toList();
    }

    private static ConfigurationException unproven(String finding) {
        return new ConfigurationException(
                finding + " Skip it unchecked only if you know that no replica has executed it.");
    }
}
