package io.quorate.ordering.consensus;

import io.quorate.chain.Lock;
import io.quorate.storage.Regency;
import io.quorate.storage.Votes;

/**
 * Where a restarted replica may have sent a PROPOSE or WRITE that it no longer remembers, and so sends neither.
 *
 * @param through the highest instance in its log, plus one
 */
record RestartFence(long view, long regency, long through) {
    static final RestartFence NONE = new RestartFence(-1, -1, -1);

    static RestartFence after(Votes found) {
        Regency regency = found.regency();
        if (regency == null || found.lost()) {
            return NONE;
        }
        Lock lock = found.lock();
        return new RestartFence(
                regency.view(), regency.number(), (lock == null ? found.decided() : lock.instance()) + 1);
    }

    boolean bars(long inView, long inRegency, long instance) {
        return inView == view && inRegency == regency && instance <= through;
    }
}
