package io.quorate.ordering;

import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import org.jspecify.annotations.Nullable;

/**
 * Which date a batch may carry.
 *
 * <p>The date goes back only when the clocks have. Agreed time does not go back with it, so a leader that could move
 * the date back and forth could make agreed time race. A faulty leader gets the date at most one tolerance ahead of
 * some correct clock, and so two ahead of any. Followers therefore let it go back only from further ahead than that.
 * A leader takes it back from three tolerances ahead, and followers insist from four, so that two correct replicas
 * whose clocks are a tolerance apart never disagree.
 */
final class Dates {
    private Dates() {}

    /** Whether a leader with this host's clock takes the date back. */
    static boolean isFarAhead(Host host, Ledger ledger) {
        long aheadMillis = ledger.clock().dateMillis() - host.clock().wallMillis();
        return aheadMillis > 3 * host.settings().clockToleranceMillis();
    }

    /** The date for a batch that this replica proposes now. */
    static long next(Host host, Ledger ledger) {
        long wallMillis = host.clock().wallMillis();
        return isFarAhead(host, ledger)
                ? wallMillis
                : Math.max(wallMillis, ledger.clock().dateMillis());
    }

    /** Why this replica does not vote for a next batch with this date, if it does not. */
    static @Nullable String objection(Host host, Ledger ledger, long dateMillis) {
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
