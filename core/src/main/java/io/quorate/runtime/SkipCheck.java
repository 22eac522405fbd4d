package io.quorate.runtime;

import io.quorate.ConfigurationException;
import io.quorate.identity.CredentialsFile;
import io.quorate.maintenance.MaintenanceProvider.Extent;
import io.quorate.maintenance.StoppedReplica;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.runtime.StopRecord.Stop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to skip a request that has run. Replicas replay their logs at a start, so that would rewrite history. Up to f
 * of the directories may be a liar's, in which any file may be false.
 */
final class SkipCheck {
    /** What one stopped replica's directory shows. It has given no result of an instance above {@code answered}. */
    private record Testimony(Member member, View view, long answered, StopRecord.@Nullable Request stoppedBy) {}

    private SkipCheck() {}

    /**
     * With {@code proof}, the directories must show that the request is a query, or that no caller has its result.
     *
     * @param known the newest view that the administrator knows
     */
    static void require(View known, List<StoppedReplica> replicas, long position, boolean proof) throws IOException {
        List<Testimony> testimonies = new ArrayList<>();
        for (StoppedReplica replica : replicas) {
            Extent extent = Providers.maintenance().extent(replica);
            if (extent.checkpointed() >= position) {
                throw new ConfigurationException("Replica " + replica.id() + " has executed position " + position
                        + ": its checkpoint stands at position " + extent.checkpointed()
                        + ". To skip it now would fork the state.");
            }
            if (proof) {
                testimonies.add(testimony(replica, extent));
            }
        }
        if (!proof) {
            return;
        }
        View vouched = newestVouched(known, testimonies);
        requireProof(vouched, position, testimonies);
        // A later view may be real, and known to one correct replica only. A false one can only cause a refusal.
        for (Testimony testimony : testimonies) {
            if (testimony.view().number() > vouched.number()) {
                requireProof(testimony.view(), position, testimonies);
            }
        }
    }

    private static Testimony testimony(StoppedReplica replica, Extent extent) {
        Stop stop = StopRecord.read(replica.directory(), replica.genesis().id());
        View view = new ViewFile(replica.directory(), replica.genesis())
                .orNewer(CredentialsFile.read(replica.directory()).view());
        return stop == null
                ? new Testimony(replica.member(), view, extent.reached(), null)
                : new Testimony(replica.member(), view, Math.min(extent.reached(), stop.answered()), stop.request());
    }

    /** The administrator has not seen a view that began without it, as when a learner got its vote. */
    private static View newestVouched(View known, List<Testimony> testimonies) {
        List<View> claims = ofMembers(known, testimonies).stream()
                .map(Testimony::view)
                .filter(view -> view.number() > known.number())
                .toList();
        return claims.stream()
                .filter(view -> known.quorum().vouchedBy(Collections.frequency(claims, view)))
                .findFirst()
                .map(view -> newestVouched(view, testimonies))
                .orElse(known);
    }

    /**
     * A caller takes a result from f+1 replicas, of which f may be liars that now deny it. So a single correct replica
     * that has executed a command is enough for it to have been acknowledged, and every member must show that it has not.
     */
    private static void requireProof(View view, long position, List<Testimony> testimonies) {
        List<Testimony> members = ofMembers(view, testimonies);
        List<StopRecord.Request> failures = members.stream()
                .flatMap(member -> Stream.ofNullable(member.stoppedBy()))
                .toList();
        List<StopRecord.Request> matching = failures.stream()
                .filter(request -> request.position() == position)
                .toList();
        if (matching.isEmpty()) {
            Set<Long> others = new TreeSet<>();
            failures.forEach(request -> others.add(request.position()));
            throw unproven("No replica here was stopped by the request at position " + position
                    + (others.isEmpty() ? "" : ", only by " + others) + ", so it may have run.");
        }
        if (view.quorum().vouchedBy((int)
                matching.stream().filter(StopRecord.Request::query).count())) {
            return;
        }
        long instance =
                matching.stream().mapToLong(StopRecord.Request::instance).min().orElseThrow();
        Set<Integer> doubtful = new TreeSet<>(view.ids());
        members.stream()
                .filter(member -> member.answered() < instance)
                .forEach(member -> doubtful.remove(member.member().id()));
        if (!doubtful.isEmpty()) {
            throw unproven("Replicas " + doubtful + " are not here, or do not show that they never got past position "
                    + position + ". So it may have run, and they may have given its caller a result.");
        }
        // The least instance is no later than the true one only if a correct replica has named one.
        if (!view.quorum().vouchedBy(matching.size())) {
            throw unproven("Too few replicas were stopped by the request at position " + position
                    + " to rule out a liar. Start them all again, so that it stops the others too.");
        }
    }

    /** Only the word of a member can have given a caller a result. */
    private static List<Testimony> ofMembers(View view, List<Testimony> testimonies) {
        return testimonies.stream()
                .filter(testimony -> view.member(testimony.member().id()) != null && view.lists(testimony.member()))
                .toList();
    }

    private static ConfigurationException unproven(String finding) {
        return new ConfigurationException(
                finding + " Skip it unchecked only if you know that no replica has executed it.");
    }
}
