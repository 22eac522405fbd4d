package io.quorate.membership;

import io.quorate.FaultModel;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * The thresholds of one view: how many replicas make a quorum, and how many must agree for a claim to be believed. The
 * protocol counts replicas through this class. Callers must count only distinct members of that view.
 *
 * <p>With weights, as in WHEAT (Sousa and Bessani, 2015), 2f of the n = 3f+1+Δ members weigh 1+Δ/f and the rest 1, and
 * a quorum weighs 2(f+Δ)+1. Here all weights are multiplied by f, so that they are whole numbers.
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

    /**
     * Whether these members are a quorum. Any two quorums share a truthful replica, and a quorum remains after any f
     * faults.
     */
    public boolean reachedBy(Collection<Integer> members) {
        return reachedByWeight(weightOf(members));
    }

    /** Whether members whose {@link #weightOf} adds up to this are a quorum. */
    public boolean reachedByWeight(int weight) {
        return weight >= threshold();
    }

    public int weightOf(int member) {
        return Collections.binarySearch(heavy, member) >= 0 ? heavyWeight() : lightWeight();
    }

    /** Whether these members share a truthful replica with every quorum. That may hold for fewer than a quorum. */
    public boolean meetsEveryQuorum(Collection<Integer> members) {
        int total = heavy.size() * heavyWeight() + (n - heavy.size()) * lightWeight();
        return weightOf(members) + threshold() - total > liars() * heavyWeight();
    }

    /** The size of the smallest quorum. With weights, not every set of this size is one. */
    public int fewest() {
        return heavy.isEmpty() ? threshold() : 2 * f + 1;
    }

    /** Describes a quorum in words, for error messages. */
    public String describe() {
        return fewest() + " of " + n + " members"
                + (heavy.isEmpty() ? "" : " if the heavy ones " + heavy + " are among them, and otherwise more");
    }

    /** How many replicas may lie. */
    public int liars() {
        return byzantine() ? f : 0;
    }

    /** Whether this many replicas include a truthful one, so that what they all say is true. Weights play no part. */
    public boolean vouchedBy(int replicas) {
        return replicas > liars();
    }

    /** Whether this many replicas include one that has no fault of any kind, in either model. Weights play no part. */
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
