package io.quorate.ordering.consensus;

import io.quorate.protocol.vote.LockedBatch;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.VotingState;

/**
 * Rule 10 of {@link Consensus}: the instances in which a restarted replica may have sent a PROPOSE or WRITE that it no
 * longer remembers, and so sends neither. By rule 9, these are at most the instances up to the one after the highest in
 * its log, in the view and regency that the log ends in. The fence stops mattering once the others decide those
 * instances, or the regency changes.
 *
 * @param through the last instance that is barred
 */
record RestartFence(long view, long regency, long through) {
    static final RestartFence NONE = new RestartFence(-1, -1, -1);

    /**
     * Returns the fence for a log as it was found at the start. A new log needs none, and a replica that has lost its
     * votes does not vote at all.
     */
    static RestartFence after(VotingState found) {
        Regency regency = found.regency();
        if (regency == null || found.lost()) {
            return NONE;
        }
        LockedBatch lock = found.lock();
        return new RestartFence(
                regency.view(), regency.number(), (lock == null ? found.decided() : lock.instance()) + 1);
    }

    boolean bars(long inView, long inRegency, long instance) {
        return inView == view && inRegency == regency && instance <= through;
    }
}
