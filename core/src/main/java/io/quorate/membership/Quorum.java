package io.quorate.membership;

import io.quorate.FaultModel;

/** All the counting of replicas. Callers count only distinct members of one view. */
public record Quorum(FaultModel model, int n, int f) {
    /** The most faults that n replicas tolerate. */
    public static int mostFaults(FaultModel model, int n) {
        return (n - 1) / (model == FaultModel.BYZANTINE ? 3 : 2);
    }

    public boolean byzantine() {
        return model == FaultModel.BYZANTINE;
    }

    /** Any two sets of this size share a replica that tells the truth, and one such set survives f faults. */
    public int size() {
        return (n + liars()) / 2 + 1;
    }

    public boolean reachedBy(int replicas) {
        return replicas >= size();
    }

    /** How many replicas may lie. */
    public int liars() {
        return byzantine() ? f : 0;
    }

    /** Whether what this many replicas all say is true. */
    public boolean vouchedBy(int replicas) {
        return replicas > liars();
    }

    /** Whether one of this many replicas has no fault of any kind. */
    public boolean outnumbersFaults(int replicas) {
        return replicas > f;
    }
}
