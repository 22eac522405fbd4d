package io.quorate.benchmarks.attacks;

import io.quorate.benchmarks.harness.ProcessCluster;
import java.util.Map;
import java.util.TreeMap;

/** Counts how often each replica has lost the leadership, from occasional polls of the cluster's status. */
final class LeaderLossCounter {
    private final Map<Integer, Integer> counts = new TreeMap<>();
    private long view;
    private long regency;
    private int leader;

    LeaderLossCounter(long view, long regency, int leader) {
        this.view = view;
        this.regency = regency;
        this.leader = leader;
    }

    /**
     * Records one poll. Leaders take turns in the order of their ids, so the regencies that passed between two polls
     * can be counted too. A status that is older than an earlier one is ignored, which happens when the replicas that
     * are ahead did not answer.
     */
    void onStatus(long seenView, long seenRegency, int seenLeader) {
        if (seenView > view) {
            if (seenLeader != leader) {
                counts.merge(leader, 1, Integer::sum);
            }
            view = seenView;
            regency = seenRegency;
            leader = seenLeader;
        }
        for (; seenView == view && regency < seenRegency; regency++) {
            counts.merge(leader, 1, Integer::sum);
            leader = (leader + 1) % ProcessCluster.IDS.size();
        }
    }

    int leader() {
        return leader;
    }

    /** Returns the counts by replica id. A replica that never lost the leadership is left out. */
    Map<Integer, Integer> counts() {
        return new TreeMap<>(counts);
    }
}
