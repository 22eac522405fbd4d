package io.quorate.jdbc.protocol;

import java.time.LocalDate;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneOffsetTransitionRule;
import java.util.List;

/**
 * Looks up a time zone's offset, in seconds, at any moment. It replaces the JDK's {@code ZoneRules} in order to save
 * memory: it takes about twice the size of the encoded rules, whereas the JDK's class takes twenty times that size and
 * grows with use. With that class, requests with many zones could fill a replica's heap.
 */
final class ZoneOffsetTable {
    private static final int DAY_SECONDS = 24 * 60 * 60;

    private final long[] moments;
    private final int[] offsets;
    private final List<ZoneOffsetTransitionRule> yearly;

    /**
     * @param moments the epoch seconds of the listed changes, ascending
     * @param offsets the offset before each of those, and then the one after the last
     * @param yearly the changes of each year from then on
     */
    ZoneOffsetTable(long[] moments, int[] offsets, List<ZoneOffsetTransitionRule> yearly) {
        this.moments = moments;
        this.offsets = offsets;
        this.yearly = yearly;
    }

    /**
     * Returns the offset at a moment.
     *
     * @param local whether {@code second} counts local time instead of UTC
     */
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

    /**
     * Returns when a new offset starts to apply. In local time that is only after the times which the change skips or
     * repeats.
     */
    private static long start(long moment, int before, int after, boolean local) {
        return local ? moment + Math.max(before, after) : moment;
    }
}
