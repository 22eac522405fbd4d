package io.quorate.monitor;

/**
 * Whether a replica is a full member again, so that the next may be taken away. Under load it is always a few instances
 * behind, so it is held to where the group stood a moment ago.
 */
final class Readiness {
    private static final long GRACE_MILLIS = 2000;

    private static final long STALE_MILLIS = 3000;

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
            objection = picture.status().executed() >= goal ? "" : "it is " + picture.lag() + " instances behind";
        }
    }

    /** Empty if it is ready. For any thread. */
    String objection(long nowMillis) {
        String last = objection;
        return last.isEmpty() && nowMillis - seenMillis > STALE_MILLIS ? "its ordering thread does not answer" : last;
    }
}
