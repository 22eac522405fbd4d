package io.quorate.jdbc.protocol;

import java.time.LocalDate;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneOffsetTransitionRule;
import java.util.List;

/**
 * The offsets of a zone over time, in seconds. It takes about twice the bytes that a request has for it. The JDK's own rules take
 * twenty times as many and grow as they are used, so a request with many zones could fill a replica's heap.
 */
final class ZoneChanges {
    private static final int DAY_SECONDS = 24 * 60 * 60;

    private final long[] moments;
    private final int[] offsets;
    private final List<ZoneOffsetTransitionRule> yearly;

    /**
     * @param moments the epoch seconds of the listed changes, ascending
     * @param offsets the offset before each of those, and then the one after the last
     * @param yearly the changes of each year from then on
     */
    ZoneChanges(long[] moments, int[] offsets, List<ZoneOffsetTransitionRule> yearly) {
        this.moments = moments;
        this.offsets = offsets;
        this.yearly = yearly;
    }

    /** @param local whether the second is what the clocks show, and not that of UTC */
    int offset(long second, boolean local) {
        int passed = 0;
        for (int ahead = moments.length; passed < ahead; ) {
            int middle = (passed + ahead) >>> 1;
            if (second < start(moments[middle], offsets[middle], offsets[middle + 1], local)) {
                ahead = middle;
            } else {
                passed = middle + 1;
            }
        }
        return passed < moments.length || yearly.isEmpty() ? offsets[passed] : yearlyOffset(second, local);
    }

    private int yearlyOffset(long second, boolean local) {
        int offset = offsets[moments.length];
        int year = LocalDate.ofEpochDay(Math.floorDiv(local ? second : second + offset, DAY_SECONDS))
                .getYear();
        for (ZoneOffsetTransitionRule rule : yearly) {
            ZoneOffsetTransition change = rule.createTransition(year);
            int before = change.getOffsetBefore().getTotalSeconds();
            offset = change.getOffsetAfter().getTotalSeconds();
            if (second < start(change.toEpochSecond(), before, offset, local)) {
                return before;
            }
        }
        return offset;
    }

    /** On the clocks, an offset holds only after the times that its change skips or repeats. */
    private static long start(long moment, int before, int after, boolean local) {
        return local ? moment + Math.max(before, after) : moment;
    }
}
