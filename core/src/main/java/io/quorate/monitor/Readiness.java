package io.quorate.monitor;

import io.quorate.ordering.Outlook.Sighting;
import java.util.List;

/**
 * Whether a replica is a full member again, so that the next may be taken away. Under load it is always a few instances
 * behind, so it is held to where the group stood a moment ago.
 */
final class Readiness {
    private static final long GRACE_MILLIS = 2000;

    private static final long STALE_MILLIS = 3000;

    /**
     * A replica that has just started may hear a quorum and still lack a link with a live member, and then the group
     * cannot spare another. It cannot tell that member from a dead one, so it waits for longer than a link takes to
     * come up, even after an attempt at an old address has timed out, but not for ever.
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

    /** For one thread. */
    void onPicture(Picture picture, long nowMillis) {
        seenMillis = nowMillis;
        if (!picture.votes()) {
            inTouch = false;
            String note = picture.status().note();
            objection = "it has no vote yet"
                    + (note.isEmpty()
                            ? ": it is " + Meters.wordFor(picture.status().standing())
                            : ": " + note);
        } else if (!picture.hasQuorum()) {
            inTouch = false;
            objection = "it hears too few voting replicas for a quorum";
        } else {
            if (!inTouch || nowMillis >= nextMillis) {
                goal = inTouch ? nextGoal : picture.groupDecided();
                nextGoal = picture.groupDecided();
                nextMillis = nowMillis + GRACE_MILLIS;
            }
            inTouch = true;
            List<Integer> unheard = unheardMembers(picture);
            linkingEndsMillis = Math.min(linkingEndsMillis, nowMillis + LINKING_MILLIS);
            linking &= !unheard.isEmpty() && nowMillis < linkingEndsMillis;
            if (picture.status().executed() < goal) {
                objection = "it is " + picture.lag() + " instances behind";
            } else {
                objection = linking ? "it has just started, and still waits for a link with " + unheard : "";
            }
        }
    }

    private static List<Integer> unheardMembers(Picture picture) {
        return picture.peers().stream()
                .filter(peer -> peer.standing() == null && picture.view().member(peer.id()) != null)
                .map(Sighting::id)
                .toList();
    }

    /** Empty if it is ready. For any thread. */
    String objection(long nowMillis) {
        String last = objection;
        return last.isEmpty() && nowMillis - seenMillis > STALE_MILLIS ? "its ordering thread does not answer" : last;
    }
}
