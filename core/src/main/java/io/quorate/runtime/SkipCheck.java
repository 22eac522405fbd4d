package io.quorate.runtime;

import io.quorate.ConfigurationException;
import io.quorate.identity.CredentialsFile;
import io.quorate.maintenance.MaintenanceProvider.Extent;
import io.quorate.maintenance.StoppedReplica;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.runtime.StopRecord.Stop;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Refuses to skip a request that has run. Replicas replay their logs at a start, so that would rewrite history. */
final class SkipCheck {
    private SkipCheck() {}

    /** With {@code proof}, too many replicas for any caller to have had a result must show that they gave none. */
    static void require(List<StoppedReplica> replicas, long position, boolean proof) throws IOException {
        Map<Integer, Extent> extents = new TreeMap<>();
        Map<Integer, Stop> stops = new TreeMap<>();
        for (StoppedReplica replica : replicas) {
            Extent extent = Providers.maintenance().extent(replica);
            if (extent.checkpointed() >= position) {
                throw new ConfigurationException("Replica " + replica.id() + " has executed position " + position
                        + ": its checkpoint stands at position " + extent.checkpointed()
                        + ". To skip it now would fork the state.");
            }
            extents.put(replica.id(), extent);
            Stop stop = StopRecord.read(replica.directory(), replica.genesis().id());
            if (stop != null) {
                stops.put(replica.id(), stop);
            }
        }
        if (proof) {
            View view = replicas.get(0).genesis().view();
            for (StoppedReplica replica : replicas) {
                View issued = CredentialsFile.read(replica.directory()).view();
                view = new ViewFile(replica.directory(), replica.genesis())
                        .orNewer(issued.number() > view.number() ? issued : view);
            }
            // Only the word of a member can have given a caller a result.
            for (StoppedReplica replica : replicas) {
                if (view.member(replica.id()) == null || !view.lists(replica.member())) {
                    extents.remove(replica.id());
                }
            }
            requireProof(view.quorum(), position, extents, stops);
        }
    }

    private static void requireProof(
            Quorum quorum, long position, Map<Integer, Extent> extents, Map<Integer, Stop> stops) {
        long instance = stops.values().stream()
                .filter(stop -> stop.position() == position)
                .mapToLong(Stop::instance)
                .min()
                .orElse(0);
        if (instance == 0) {
            Set<Long> others = new TreeSet<>();
            stops.values().forEach(stop -> others.add(stop.position()));
            throw unproven("No replica here was stopped by the request at position " + position
                    + (others.isEmpty() ? "" : ", only by " + others) + ", so it may have run.");
        }
        Set<Integer> silent = new TreeSet<>();
        extents.forEach((id, extent) -> {
            Stop stop = stops.get(id);
            if ((stop != null && stop.position() == position) || extent.reached() < instance) {
                silent.add(id);
            }
        });
        if (quorum.vouchedBy(quorum.n() - silent.size())) {
            throw unproven("Only replicas " + silent + " of " + quorum.n() + " show that they never got past position "
                    + position + ", so the others may have given its caller a result.");
        }
    }

    private static ConfigurationException unproven(String finding) {
        return new ConfigurationException(
                finding + " Skip it unchecked only if you know that no replica has executed it.");
    }
}
