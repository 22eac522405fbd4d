package io.quorate.sql.h2;

import io.quorate.jdbc.protocol.ConnectionTimeZone;
import java.util.stream.IntStream;
import org.h2.index.Index;
import org.h2.result.SearchRow;
import org.h2.result.SortOrder;
import org.h2.table.IndexColumn;
import org.h2.util.DateTimeUtils;
import org.h2.value.Value;
import org.h2.value.ValueTimestamp;
import org.h2.value.ValueTimestampTimeZone;
import org.jspecify.annotations.Nullable;

/**
 * Corrects a search for an instant (a TIMESTAMP WITH TIME ZONE) in an index on local dates or timestamps.
 *
 * <p>Where the clocks skip an hour, a later local time can be an earlier instant, so the index is not sorted by
 * instants. What a search finds would then depend on where H2's last search ended, which differs between replicas. The
 * search is given a local time instead, chosen to include every match, and H2 still tests each row against the instant.
 */
final class ZonedSearchBounds {
    /** No real zone changes twice in this time, and no offset is as large. */
    private static final int DAY_SECONDS = 24 * 60 * 60;

    private ZonedSearchBounds() {}

    /** @param isStart whether the bound is the one that comes first in the index's own order */
    static @Nullable SearchRow plain(Index index, @Nullable SearchRow bound, boolean isStart) {
        if (bound == null) {
            return null;
        }
        SearchRow plain = null;
        for (IndexColumn key : index.getIndexColumns()) {
            int type = key.column.getType().getValueType();
            if ((type == Value.TIMESTAMP || type == Value.DATE)
                    && bound.getValue(key.column.getColumnId()) instanceof ValueTimestampTimeZone instant
                    && !H2Call.zone().isUtc()) {
                if (plain == null) {
                    plain = index.getRowFactory().createRow();
                    plain.copyFrom(bound);
                }
                boolean isLow = isStart == ((key.sortType & SortOrder.DESCENDING) == 0);
                plain.setValue(key.column.getColumnId(), clockTime(instant, isLow, H2Call.zone()));
            }
        }
        return plain == null ? bound : plain;
    }

    /**
     * The earliest or the latest local time that can equal an instant. It is null, meaning no bound, outside H2's range
     * of years.
     */
    private static @Nullable Value clockTime(
            ValueTimestampTimeZone instant, boolean earliest, ConnectionTimeZone zone) {
        long second = DateTimeUtils.getEpochSeconds(
                instant.getDateValue(), instant.getTimeNanos(), instant.getTimeZoneOffsetSeconds());
        IntStream offsets = IntStream.of(-DAY_SECONDS, 0, DAY_SECONDS)
                .map(distance -> zone.offsetAt(second + distance).getTotalSeconds());
        long local = second + (earliest ? offsets.min() : offsets.max()).orElseThrow();
        long date = DateTimeUtils.dateValueFromLocalSeconds(local);
        return date < DateTimeUtils.MIN_DATE_VALUE || date > DateTimeUtils.MAX_DATE_VALUE
                ? null
                : ValueTimestamp.fromDateValueAndNanos(
                        date,
                        DateTimeUtils.nanosFromLocalSeconds(local)
                                + instant.getTimeNanos() % DateTimeUtils.NANOS_PER_SECOND);
    }
}
