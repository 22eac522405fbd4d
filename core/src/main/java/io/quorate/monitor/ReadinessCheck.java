package io.quorate.monitor;

import io.quorate.ordering.OrderingStatus.PeerReport;
import java.util.List;

/**
 * Decides the answer to {@code /ready}. A replica is ready when it votes, hears a quorum and has caught up. During a
 * rolling restart, that means that the next replica may be stopped.
 *
 * <p>Under load a replica is always a few instances behind. So it counts as caught up if it has executed what the
 * cluster had decided two to four seconds ago.
 */
final class ReadinessCheck {
    private static final long GRACE_MILLIS = 2000;

    private static final long STALE_MILLIS = 3000;

    /**
     * How long a replica that has just started waits for links with all members. While it lacks a link with a live
     * member, the cluster may not be able to spare another replica. It cannot tell that member from a dead one, so the
     * wait is limited. It is longer than a link takes to come up, even if an attempt at an old address must time out
     * first.
     */
    private static final long LINKING_MILLIS = 5000;

    private boolean linking = true;
    private long linkingEndsMillis = Long.MAX_VALUE;
    private boolean inTouch;
    private long goal;
    private long nextGoal;
    private long nextMillis;
    private volatile long seenMillis;
    private volatile String objection = "it is starting";

    /** Updates the answer from a new sample. It must always be called by the same thread. */
    void onSample(StatusSample sample, long nowMillis) {
        seenMillis = nowMillis;
        if (!sample.votes()) {
            inTouch = false;
            String note = sample.status().note();
            objection = "it has no vote yet"
                    + (note.isEmpty()
                            ? ": it is " + ReplicaMeters.wordFor(sample.status().standing())
                            : ": " + note);
        } else if (!sample.hasQuorum()) {
            inTouch = false;
            objection = "it hears too few voting replicas for a quorum";
        } else {
            if (!inTouch || nowMillis >= nextMillis) {
                goal = inTouch ? nextGoal : sample.groupDecided();
                nextGoal = sample.groupDecided();
                nextMillis = nowMillis + GRACE_MILLIS;
            }
            inTouch = true;
            List<Integer> unheard = unheardMembers(sample);
            linkingEndsMillis = Math.min(linkingEndsMillis, nowMillis + LINKING_MILLIS);
            linking &= !unheard.isEmpty() && nowMillis < linkingEndsMillis;
            if (sample.status().executed() < goal) {
                objection = "it is " + sample.lag() + " instances behind";
            } else {
                objection = linking ? "it has just started, and still waits for a link with " + unheard : "";
            }
        }
    }

    private static List<Integer> unheardMembers(StatusSample sample) {
        return sample.peers().stream()
                .filter(peer -> peer.standing() == null && sample.view().member(peer.id()) != null)
                .map(PeerReport::id)
                .toList();
    }

    /** Returns why the replica is not ready, or the empty string if it is. Any thread may call this. */
    String objection(long nowMillis) {
        String last = objection;
        return last.isEmpty() && nowMillis - seenMillis > STALE_MILLIS ? "its ordering thread does not answer" : last;
    }
}
