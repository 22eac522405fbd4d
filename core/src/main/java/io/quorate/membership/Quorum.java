package io.quorate.membership;

import io.quorate.FaultModel;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * All the counting of replicas. Callers count only distinct members of one view.
 *
 * <p>With weights, as in WHEAT (Sousa and Bessani, 2015), 2f of the n = 3f+1+Δ members weigh 1+Δ/f and the rest 1, and
 * a quorum weighs 2(f+Δ)+1. Here all of that is multiplied by f, so that it stays whole.
 *
 * @param heavy the ids of the 2f that weigh more, ascending; empty if all votes are equal
 */
public record Quorum(FaultModel model, int n, int f, List<Integer> heavy) {
    /** The most faults that n replicas tolerate. */
    public static int mostFaults(FaultModel model, int n) {
        return (n - 1) / (model == FaultModel.BYZANTINE ? 3 : 2);
    }

    public boolean byzantine() {
        return model == FaultModel.BYZANTINE;
    }

    /** Any two quorums share a replica that tells the truth, and one survives any f faults. */
    public boolean reachedBy(Collection<Integer> members) {
        return reachedByWeight(weightOf(members));
    }

    /** For a caller that adds up {@link #weightOf} as it goes. */
    public boolean reachedByWeight(int weight) {
        return weight >= threshold();
    }

    public int weightOf(int member) {
        return Collections.binarySearch(heavy, member) >= 0 ? heavyWeight() : lightWeight();
    }

    /** Whether these share a replica that tells the truth with every quorum. Fewer than a quorum may. */
    public boolean meetsEveryQuorum(Collection<Integer> members) {
        int total = heavy.size() * heavyWeight() + (n - heavy.size()) * lightWeight();
        return weightOf(members) + threshold() - total > liars() * heavyWeight();
    }

    /** The size of the smallest quorum. With weights, not every set of this size is one. */
    public int fewest() {
        return heavy.isEmpty() ? threshold() : 2 * f + 1;
    }

    /** What it takes, for a message. */
    public String describe() {
        return fewest() + " of " + n + " members"
                + (heavy.isEmpty() ? "" : " if the heavy ones " + heavy + " are among them, and otherwise more");
    }

    /** How many replicas may lie. */
    public int liars() {
        return byzantine() ? f : 0;
    }

    /** Whether what this many replicas all say is true. Weights play no part. */
    public boolean vouchedBy(int replicas) {
        return replicas > liars();
    }

    /** Whether one of this many replicas has no fault of any kind. Weights play no part. */
    public boolean outnumbersFaults(int replicas) {
        return replicas > f;
    }

    private int weightOf(Collection<Integer> members) {
        if (heavy.isEmpty()) {
            return members.size();
        }
        int weight = 0;
        for (int member : members) {
            weight += weightOf(member);
        }
        return weight;
    }

    private int threshold() {
        return heavy.isEmpty() ? (n + liars()) / 2 + 1 : f * (2 * (f + spares()) + 1);
    }

    private int heavyWeight() {
        return heavy.isEmpty() ? 1 : f + spares();
    }

    private int lightWeight() {
        return heavy.isEmpty() ? 1 : f;
    }

    private int spares() {
        return n - (3 * f + 1);
    }
}
