package io.quorate.ordering.proposals;

import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import org.jspecify.annotations.Nullable;

/**
 * The rules for the date that a leader puts on a batch, and for the dates that a follower accepts.
 *
 * <p>The date may go back only when the clocks have been set back. Agreed time adds up the date's forward steps, so a
 * leader that could move the date back and forth could make agreed time race. A faulty leader can get the date at most
 * one tolerance ahead of some correct clock, and so at most two ahead of any. Followers therefore let the date go back
 * only when it is more than two tolerances ahead. A leader takes it back at three, and followers insist on that at
 * four, so that two correct replicas whose clocks are a tolerance apart never disagree.
 */
final class BatchDateRules {
    private BatchDateRules() {}

    /**
     * Whether the last date is so far ahead of this replica's clock that, as the leader, it would take the date back.
     */
    static boolean isFarAhead(ReplicaHost host, Ledger ledger) {
        long aheadMillis = ledger.clock().dateMillis() - host.clock().wallMillis();
        return aheadMillis > 3 * host.settings().clockToleranceMillis();
    }

    /** The date for a batch that this replica proposes now. */
    static long next(ReplicaHost host, Ledger ledger) {
        long wallMillis = host.clock().wallMillis();
        return isFarAhead(host, ledger)
                ? wallMillis
                : Math.max(wallMillis, ledger.clock().dateMillis());
    }

    /** Returns why this replica must not vote for a next batch with this date, or null if it may. */
    static @Nullable String objection(ReplicaHost host, Ledger ledger, long dateMillis) {
        long toleranceMillis = host.settings().clockToleranceMillis();
        long wallMillis = host.clock().wallMillis();
        long lastMillis = ledger.clock().dateMillis();
        if (dateMillis < lastMillis && lastMillis - wallMillis <= 2 * toleranceMillis) {
            return "its time goes back, although this host's clock has not; check the clocks of both";
        }
        long aheadMillis = dateMillis - wallMillis;
        // A date that an earlier leader pushed ahead must be allowed to stand still until the clocks reach it.
        long mostAheadMillis = dateMillis == lastMillis ? 4 * toleranceMillis : toleranceMillis;
        if (aheadMillis < -toleranceMillis || aheadMillis > mostAheadMillis) {
            return "its time is " + aheadMillis + " ms from this host's clock; check the clocks of both";
        }
        return null;
    }
}
